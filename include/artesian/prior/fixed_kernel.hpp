#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <artesian/error_model/kernels/kernel.hpp>

namespace artesian {

/// Any kernel whose hyperparameters are all `Fixed`. Its lengths are in the units of its inputs.
class FixedKernel {
 public:
  /// Wraps `kernel`. Its hyperparameters are checked when it is used.
  template <Kernel K>
  FixedKernel(K kernel)
      : bind_{[kernel = std::move(kernel)](KernelBinding& binding) -> Covariance {
          return kernel.bind(binding);
        }} {}

  /// For the library: binds the kernel, and returns its covariance function.
  Covariance operator()(KernelBinding& binding) const { return bind_(binding); }

 private:
  std::function<Covariance(KernelBinding&)> bind_;
};

}  // namespace artesian
