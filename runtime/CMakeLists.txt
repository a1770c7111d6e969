add_subdirectory(device)
