#include <traintap/core/tensor.hpp>

#ifndef OWN_XTENSOR
#error "traintap did not take the project's own xtensor target"
#endif

int main() {
  const traintap::Tensor<> tensor({1, 2}, {3, 4});
  return tensor.matrix()(0, 1) == 4 && tensor.xarray()(0, 0) == 3 ? 0 : 1;
}
