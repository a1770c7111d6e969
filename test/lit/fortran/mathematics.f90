! Intrinsic functions give on the device what they give on the host.
! REQUIRES: flang, gpu
! REQUIRES: nvidia || rocm-libs
! RUN: %compile-fortran -O0 %s -o %t && %run %t
module formulas
  implicit none
contains
  subroutine evaluate(x, k, r)
    !$omp declare target
    real(8), intent(in) :: x
    integer, intent(in) :: k
    real(8), intent(out) :: r(30)
    real :: s
    complex(8) :: z
    s = real(x)
    z = cmplx(x, 2, 8) * cmplx(k, x, 8) / cmplx(1, x, 8)
    r(1) = sin(x); r(2) = cos(x); r(3) = tan(x); r(4) = asin(x); r(5) = atan2(x, 2d0)
    r(6) = tanh(x); r(7) = asinh(x); r(8) = exp(x); r(9) = log(x); r(10) = log10(x)
    r(11) = sqrt(x); r(12) = erf(x); r(13) = gamma(x); r(14) = hypot(x, 2d0); r(15) = x**x
    r(16) = x**k; r(17) = k**k; r(18) = mod(-7 * x, 2d0); r(19) = modulo(-7 * x, 2d0)
    r(20) = nint(-10 * x); r(21) = floor(-x); r(22) = sign(x, -1d0); r(23) = bessel_j0(x)
    r(24) = z%re; r(25) = z%im
    r(26) = sin(s); r(27) = exp(s); r(28) = erf(s); r(29) = s**k; r(30) = modulo(7 * s, -2.0)
  end subroutine
end module

program mathematics
  use formulas
  implicit none
  real(8) :: x, host(30), device(30)
  integer :: i, k

  x = 0.65d0
  k = 3
  call evaluate(x, k, host)
  !$omp target map(from: device)
  call evaluate(x, k, device)
  !$omp end target
  do i = 1, 30
    if (abs(device(i) - host(i)) <= merge(1d-14, 1d-6, i <= 25) * abs(host(i))) cycle
    print *, 'formula', i, 'gives', device(i), 'and not', host(i)
    error stop
  end do
end program
