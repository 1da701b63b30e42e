// The regression of Rudolph et al. (2023), whose coarse levels see fewer observations. The model
// is very cheap and the coarsest level costs a quarter of it, so little time can be saved. What
// it shows is that the multilevel samplers give the single-level answers from fewer fine runs.

#include "multilevel/comparison.hpp"
#include "multilevel/regression.hpp"

namespace {

void run_study(const example::CommandLine& arguments) {
  namespace regression = example::regression;
  example::compare_samplers(regression::levels(),
                            {.parameters = regression::parameters(),
                             .observations = regression::observations(),
                             .glue = {.samples = 100'000, .best_share = 0.002, .tolerance = 0.03},
                             .stop = {.rhat = 1.01, .ess = 5000}},
                            arguments);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "multilevel_regression",
       .purpose = "Fits a line on three levels with GLUE, MLGLUE, DREAM-ZS and MLDA.",
       .flags = example::make_comparison_flags()},
      argc, argv, run_study);
}
