#pragma once

#include <functional>

#include "plait/joint.hpp"
#include "src/options/run_options.hpp"

namespace CLI {
class App;
}

namespace plait::joint {

/// Of the options of `call`, only those in `shared_options` are used. `reference` may be empty.
struct JointOptions : options::CallOptions {
  std::vector<std::string> gvcfs;
  bool local_alleles = false;
  std::string qc_prefix;  ///< none if empty
};

/// The options of `call` that `joint` takes too, with their help for it.
std::span<const options::RunOption> shared_options();

/// Throws for an option that `joint` lacks, or a bad value.
JointOptions options_of(const JointRequest& request);

/// Gets each record, in order, with its contig and its line.
using VariantCallback = std::function<void(const Variant&, const Contig&, std::string_view line)>;

/// Runs `plait joint`, from opening the inputs to committing the output files.
JointSummary run_joint(const JointOptions& options, const VariantCallback& on_variant = {});

void add_joint_command(CLI::App& app, const std::string& command_line);

}  // namespace plait::joint
