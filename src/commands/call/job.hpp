#pragma once

#include <functional>
#include <string>

#include "src/engine/call_setup.hpp"
#include "src/output/run_report.hpp"

namespace CLI {
class App;
}

namespace plait::call {

/// Gets each record of the VCF, in order, with its contig and its line.
using VariantCallback = std::function<void(const Variant&, const Contig&, std::string_view line)>;

/// Runs `plait call`, from opening the inputs to committing the output files.
output::RunReport run_call(const options::CallOptions& options, const VariantCallback& on_variant = {});

void add_call_command(CLI::App& app, const std::string& command_line);

}  // namespace plait::call
