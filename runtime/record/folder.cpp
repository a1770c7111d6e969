#include "runtime/record/folder.h"

#include "support/errors.h"

#include <filesystem>

namespace fs = std::filesystem;

namespace ferry::record {

Error prepareFolder(const std::string &Folder) {
  for (const std::string &Name : namesIn(Folder))
    if (!Name.starts_with(LaunchFile + 1) && !Name.starts_with(ResultsFile + 1) &&
        !Name.starts_with("rank"))
      return failure("cannot record in {}: it holds other files; name a new folder", Folder);
  std::error_code Problem;
  fs::create_directories(Folder, Problem);
  if (!Problem)
    fs::permissions(Folder, fs::perms::owner_all, Problem);
  if (Problem)
    return failure("cannot record in {}: {}; name a new folder where you can write", Folder,
                   Problem.message());
  return {};
}

Expected<RecordedLaunch> RecordedLaunch::open(const std::string &Folder) {
  const std::string Path = Folder + LaunchFile;
  if (access(Path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) {
    for (const std::string &Name : namesIn(Folder))
      if (Name.starts_with("rank"))
        return failure("{0} has a record for each MPI rank; name one, such as {0}/{1}", Folder,
                       Name);
    return failure("there is no record in {}; name the folder that `ferry run --record` wrote",
                   Folder);
  }
  Expected<Archive> File = Archive::open(Path);
  if (!File)
    return File.takeError();
  LaunchManifest Manifest;
  if (Error Failure = decode(File->Manifest, File->Contents.size(), Manifest))
    return std::move(Failure).context(Path + " is damaged");
  return RecordedLaunch{std::move(*File), std::move(Manifest)};
}

} // namespace ferry::record
