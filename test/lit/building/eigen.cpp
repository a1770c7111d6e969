// Eigen's fixed-size types work in kernels with no macro, and are laid out as on the host.
// UNSUPPORTED: amd && !rocm-libs
// DEFINE: %{build} = %compile-cxx -Wno-openmp-mapping %s -o %t
// RUN: %{build} -O0 && %run %t
// RUN: %if gpu %{ %{build} -O2 -mavx && %run %t %}
#include "../Inputs/expect.h"

#include <eigen3/Eigen/Dense>

struct Body {
  double Mass;
  Eigen::Vector4d Place;
};

static double energy(const Body &Each) {
  const Eigen::Vector3d Axis = Each.Place.head<3>().normalized();
  const Eigen::Matrix3d Turn = Eigen::AngleAxisd(Each.Mass, Axis).toRotationMatrix();
  const Eigen::Matrix4d Outer = Each.Place * Each.Place.transpose() + Eigen::Matrix4d::Identity();
  const Eigen::Matrix<double, 9, 9> Large = Eigen::Matrix<double, 9, 9>::Constant(Each.Mass);
  return (Turn * Axis.cross(Eigen::Vector3d::UnitX())).norm() + Outer.inverse().determinant() +
         Outer.llt().solve(Each.Place).sum() + (Large * Large).trace();
}

int main() {
  targetIsGpu();
  Body All[5];
  double Got[5];
  for (int I = 0; I < COUNT_OF(All); ++I)
    All[I] = {1.0 + I, {1, 2, 3.0 * I, 4}};
#pragma omp target teams distribute parallel for map(to : All) map(from : Got)
  for (int I = 0; I < COUNT_OF(All); ++I)
    Got[I] = energy(All[I]);
  for (int I = 0; I < COUNT_OF(All); ++I)
    EXPECT(std::abs(Got[I] - energy(All[I])) < 1e-9, "body %d", I);
}
