#include "src/cli/commands.hpp"

#include "plait/version.hpp"
#include "src/cli/build_facts.hpp"

namespace plait::cli {

void add_commands(CLI::App& app, const std::string& command_line) {
  app.name("plait")->description("plait: germline variant calling on a GPU or a CPU");
  app.set_version_flag("--version", std::string("plait ") + kVersion + "\ncommit: " + built_commit() +
                                        "\nback ends: " + built_back_ends());
  app.require_subcommand(1);
  add_call_commands(app, command_line);
  app.add_subcommand("HaplotypeCaller", "Call with the command line of GATK's HaplotypeCaller")
      ->footer("plait HaplotypeCaller --help lists the options, and what each becomes.");
  add_explain_command(app);
  add_eval_command(app, command_line);
  add_devices_command(app);
}

}  // namespace plait::cli
