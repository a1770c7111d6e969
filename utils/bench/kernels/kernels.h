// The benchmark's kernels. Their names are plain, so that they can be looked up in a library.
#pragma once

#include <cstddef>

extern "C" {
void triad(double *A, const double *B, const double *C, double S, size_t N);
double dot(const double *A, const double *B, size_t N);
void stencil(double *Out, const double *In, int Nx, int Ny, int Nz);
void spmv(double *Y, const double *Values, const int *Columns, const int *Starts, const double *X,
          int Rows);
void spline(double *Out, const double *Table, const double *Positions, int Walkers, int Width);
double norm2(const double *Matrix, int Rows, int Width);
void rows_loop(double *Matrix, const double *Scale, int Rows, int Width);
void call_loop(double *A, int N);
void lanes(double *A, const double *B, int N);
void scatter(double *Bins, const int *Keys, const double *Values, int N);
void lambda(double *A, const double *B, double S, int N);
double largest(const double *A, int N);
void matmul(double *C, const double *A, const double *B, int Rows, int Width, int Depth);
void row_sums(double *Sums, const double *Matrix, int Rows, int Width);
double jacobi(double *Out, const double *In, int Nx, int Ny);
}
