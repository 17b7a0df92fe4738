#include "src/commands/call/job.hpp"
#include "src/options/command_line.hpp"

namespace plait::call {

void add_call_command(CLI::App& app, const std::string& command_line) {
  const auto request = std::make_shared<CallRequest>();
  request->command_line = command_line;
  CLI::App& call = *app.add_subcommand("call", "Call SNPs and indels from aligned short or long reads");
  options::add_request_options(call, *request, options::OptionScope::kCall);
  call.footer("Example:\n  plait call -R ref.fa -I reads.bam -O calls.vcf.gz -L chr20:10,000,000-10,100,000");
  call.callback([request] { run_call(options::options_of(*request)); });
}

}  // namespace plait::call
