#include "src/commands/eval/run_record.hpp"

#include <spdlog/fmt/fmt.h>

#include "plait/version.hpp"
#include "src/report/html.hpp"

namespace plait::report {
namespace {

std::string f1_sentence(const eval::Evaluation& evaluation, eval::Type type) {
  const std::optional<eval::Estimate> f1 = evaluation.tally.of(eval::kPass, type).f1();
  const std::string_view name = eval::kTypeNames[type];
  if (!f1) return fmt::format("There is no confident {}, and the required F1 is {}.", name, evaluation.min_f1(type));
  return fmt::format("The {} F1 is {:.6f}, {} the required {}.", name, f1->value,
                     evaluation.meets_min_f1(type) ? "which meets" : "under", evaluation.min_f1(type));
}

std::string programs_of(const eval::CallSet& set) {
  return set.programs.empty() ? "not named in its header" : fmt::format("{}", fmt::join(set.programs, "; "));
}

}  // namespace

std::string f1_verdict(const eval::Evaluation& evaluation) {
  if (evaluation.options.min_f1.empty()) return element("p class=\"quiet\"", "No verdict: --min-f1 was not given.");
  const bool met = evaluation.meets_min_f1(eval::kSnp) && evaluation.meets_min_f1(eval::kIndel);
  return fmt::format("<p class=\"verdict {}\"><b>{}</b> {} {}</p>\n", met ? "met" : "unmet",
                     met ? "Passed." : "Failed.", f1_sentence(evaluation, eval::kSnp),
                     f1_sentence(evaluation, eval::kIndel));
}

std::string run_record(const eval::Evaluation& evaluation) {
  const eval::EvalOptions& options = evaluation.options;
  const eval::Provenance& provenance = evaluation.provenance;
  std::string facts;
  const auto add = [&](std::string_view title, const std::string& text) {
    if (!text.empty()) facts += element("dt", title) + element("dd", text);
  };
  add("Date", provenance.date);
  add("Compared by", fmt::format("plait {}{}, with htslib {}", kVersion,
                                 options.commit.empty() ? "" : " (commit " + options.commit + ")", provenance.htslib));
  add("Query made by", programs_of(evaluation.sets[eval::kQuery]));
  add("Truth made by", programs_of(evaluation.sets[eval::kTruth]));
  add("Command", options.command_line);

  Table files({"Input", "MD5", "Path"}, 3);
  for (const eval::InputFile& file : provenance.inputs) {
    files.add_row(
        {Table::text(file.role),
         file.md5 ? Table::Cell{"<code>" + *file.md5 + "</code>", ""} : Table::text("none for a pipe or a URL"),
         Table::text(file.path)});
  }
  return "<dl>" + facts + "</dl>\n" + files.markup();
}

}  // namespace plait::report
