#include "src/commands/eval/run_record.hpp"

#include <spdlog/fmt/fmt.h>

#include "plait/version.hpp"
#include "src/report/html.hpp"

namespace plait::eval {
namespace {

std::string f1_sentence(const Evaluation& evaluation, compare::Type type) {
  const std::optional<compare::Estimate> f1 = evaluation.tally.of(compare::kPass, type).f1();
  const std::string_view name = compare::kTypeNames[type];
  if (!f1) return fmt::format("There is no confident {}, and the required F1 is {}.", name, evaluation.min_f1(type));
  return fmt::format("The {} F1 is {:.6f}, {} the required {}.", name, f1->value,
                     evaluation.meets_min_f1(type) ? "which meets" : "under", evaluation.min_f1(type));
}

std::string programs_of(const compare::CallSet& set) {
  return set.programs.empty() ? "not named in its header" : fmt::format("{}", fmt::join(set.programs, "; "));
}

}  // namespace

std::string f1_verdict(const Evaluation& evaluation) {
  if (evaluation.options.min_f1.empty())
    return report::element("p class=\"quiet\"", "No verdict: --min-f1 was not given.");
  const bool met = evaluation.meets_min_f1(compare::kSnp) && evaluation.meets_min_f1(compare::kIndel);
  return fmt::format("<p class=\"verdict {}\"><b>{}</b> {} {}</p>\n", met ? "met" : "unmet",
                     met ? "Passed." : "Failed.", f1_sentence(evaluation, compare::kSnp),
                     f1_sentence(evaluation, compare::kIndel));
}

std::string run_record(const Evaluation& evaluation) {
  const EvalOptions& options = evaluation.options;
  const compare::Provenance& provenance = evaluation.provenance;
  std::string facts;
  const auto add = [&](std::string_view title, const std::string& text) {
    if (!text.empty()) facts += report::element("dt", title) + report::element("dd", text);
  };
  add("Date", provenance.date);
  add("Compared by", fmt::format("plait {}{}, with htslib {}", kVersion,
                                 options.commit.empty() ? "" : " (commit " + options.commit + ")", provenance.htslib));
  add("Query made by", programs_of(evaluation.sets[compare::kQuery]));
  add("Truth made by", programs_of(evaluation.sets[compare::kTruth]));
  add("Command", options.command_line);

  report::Table files({"Input", "MD5", "Path"}, 3);
  for (const compare::InputFile& file : provenance.inputs) {
    files.add_row({report::Table::text(file.role),
                   file.md5 ? report::Table::Cell{"<code>" + *file.md5 + "</code>", ""}
                            : report::Table::text("none for a pipe or a URL"),
                   report::Table::text(file.path)});
  }
  return "<dl>" + facts + "</dl>\n" + files.markup();
}

}  // namespace plait::eval
