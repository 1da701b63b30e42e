// A conductivity field of 50 pilot points and a length scale, inferred from 48 heads. The model
// runs on four grids, from 8 by 8 to 64 by 64 cells. The multilevel samplers do most of their work
// on the coarse ones, and still give the answer of the finest.

#include "multilevel/aquifer.hpp"
#include "multilevel/comparison.hpp"

namespace {

void run_study(const example::CommandLine& arguments) {
  namespace aquifer = example::aquifer;
  const artesian::Observations observations = aquifer::observations();
  example::compare_samplers(aquifer::levels(observations),
                            {.parameters = aquifer::parameters(),
                             .observations = observations,
                             .glue = {.samples = 50'000, .best_share = 0.01},
                             .stop = {.rhat = 1.04, .ess = 300}},
                            arguments);
}

}  // namespace

int main(int argc, char** argv) {
  return example::run_program(
      {.program = "multilevel_aquifer",
       .purpose = "Calibrates an aquifer on four grids with GLUE, MLGLUE, DREAM-ZS and MLDA.",
       .flags = example::make_comparison_flags()},
      argc, argv, run_study);
}
