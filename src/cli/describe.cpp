// A build tool that generates the man page and the bash completion from the definition of the command line.

#include <spdlog/fmt/fmt.h>

#include <fstream>
#include <iostream>

#include "plait/version.hpp"
#include "src/cli/commands.hpp"

namespace {

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    if (c == '\\' || c == '-') escaped += '\\';
    escaped += c == '\\' ? 'e' : c;
    if (c == '\n') escaped += "\\&";
  }
  return escaped;
}

std::string man_page(const CLI::App& app) {
  std::string page = fmt::format(
      ".TH PLAIT 1 \"\" \"plait {}\"\n.SH NAME\nplait \\- germline variant calling on a GPU or a CPU\n"
      ".SH SYNOPSIS\n.B plait\n.I command\n.RI [ options ]\n.br\n.B plait \\-\\-version\n.SH COMMANDS\n",
      plait::kVersion);
  for (const CLI::App* command : app.get_subcommands({})) {
    page += fmt::format(".SS plait {}\n{}.\n", command->get_name(), roff(command->get_description()));
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      const std::string type = option->get_type_name();
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}{}\n", roff(option->get_name(option->get_positional(), true)),
                          roff(type.substr(0, type.find(':'))), option->get_required() ? "Required. " : "",
                          roff(option->get_description()));
    }
    if (!command->get_footer().empty()) page += fmt::format(".PP\n.EX\n{}\n.EE\n", roff(command->get_footer()));
  }
  return page +
         ".SH EXIT STATUS\n0 for success, 2 for the command line, 3 for an input, 4 for an output or memory, 5 for the "
         "GPU, "
         "and 6 if \\-\\-min\\-f1 was not met.\n.SH SEE ALSO\nThe manual is in share/doc/plait.\n";
}

std::string bash_completion(const CLI::App& app) {
  std::string cases;
  std::string commands = "--help --version";
  for (const CLI::App* command : app.get_subcommands({})) {
    commands += " " + command->get_name();
    std::string names;
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_lnames().empty()) continue;
      const std::string name = "--" + option->get_lnames().front();
      names += " " + name;
      std::string choices = option->get_type_name();
      if (choices.empty() || choices.find_first_not_of("abcdefghijklmnopqrstuvwxyz|") != std::string::npos) continue;
      std::ranges::replace(choices, '|', ' ');
      cases += fmt::format("    {}:{}:*) words='{}' ;;\n", command->get_name(), name, choices);
    }
    cases += fmt::format("    {}:*:-*) words='{}' ;;\n", command->get_name(), names);
  }
  return fmt::format(R"(# shellcheck shell=bash
_plait() {{
  local words=
  case ${{COMP_WORDS[1]}}:$3:$2 in
{}  esac
  ((COMP_CWORD > 1)) || words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _plait plait
)",
                     cases, commands);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::invalid_argument("usage: plait-describe MAN_PAGE COMPLETION");
    CLI::App app;
    plait::cli::add_commands(app, "");
    const bool written =
        (std::ofstream(argv[1]) << man_page(app)).flush() && (std::ofstream(argv[2]) << bash_completion(app)).flush();
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
