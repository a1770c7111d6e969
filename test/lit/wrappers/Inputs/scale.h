#pragma once

#pragma omp begin declare target
/// Defined in factor.c.
extern int Factor;
int scaled(int Value);
#pragma omp end declare target

/// Sums scaled(I) for I below \p Count on the default device. Returns -1 if that was the host.
int sumScaled(int Count);
