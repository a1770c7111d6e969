/* Clang runs no plugin under -E or -M, except for a pragma. */
#pragma ferry_preprocessing
