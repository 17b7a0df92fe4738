#include "src/commands/gatk/arguments.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <set>

#include "plait/error.hpp"
#include "src/commands/gatk/annotations.hpp"
#include "src/commands/gatk/options.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::gatk {
namespace {

constexpr const char* kSeeHelp = "Leave it out; plait HaplotypeCaller --help lists what is taken";

bool is_tool(std::string_view word) { return word == "HaplotypeCaller" || word == "haplotypecaller"; }

bool equal_ignoring_case(std::string_view a, std::string_view b) { return text::upper_case(a) == text::upper_case(b); }

/// GATK takes any name after one dash or two.
const Option* find_option(std::string_view name) {
  const auto bare = [](std::string_view word) {
    return word.substr(std::min(word.size(), word.find_first_not_of('-')));
  };
  for (const Option& option : all_options()) {
    if (std::ranges::count(text::split_fields(option.names), bare(name), bare) > 0) return &option;
  }
  return nullptr;
}

/// The words of a line of --arguments_file, up to a comment. Double quotes group words, and the backslash that
/// continues a shell script's line is dropped.
std::vector<std::string> words_in(std::string_view line) {
  std::string spaced(text::trimmed(line));
  std::ranges::replace(spaced, '\t', ' ');
  std::vector<std::string> words = text::split_cells(spaced, ' ');
  words.erase(std::ranges::find_if(words, [](const std::string& word) { return word.starts_with('#'); }), words.end());
  std::erase_if(words, [](const std::string& word) { return word.empty() || word == "\\"; });
  return words;
}

class Translator {
 public:
  explicit Translator(std::span<const std::string> words) : words_(words.begin(), words.end()) {
    words_.erase(std::ranges::find_if(words_, is_tool));
  }

  Translation run() {
    while (!words_.empty()) take_option();
    result_.arguments.insert(result_.arguments.begin(), "call");
    translate_annotations(annotations_, result_);
    // Unlike GATK, `call` would also pad the excluded intervals.
    if (has("--interval-padding") && !has("--interval-exclusion-padding"))
      result_.arguments.emplace_back("--interval-exclusion-padding=0");
    if (!no_index_) result_.arguments.emplace_back("--index=all");
    if (!output_.empty())
      result_.arguments.insert(result_.arguments.end(), {as_gvcf_ ? "--gvcf" : "--output", output_});
    return result_;
  }

 private:
  [[nodiscard]] bool has(std::string_view argument) const {
    return std::ranges::count(result_.arguments, argument) > 0;
  }

  std::string pop() {
    std::string word = std::move(words_.front());
    words_.pop_front();
    return word;
  }

  void take_option() {
    std::string name = pop();
    if (name == "-h" || name == "--help") {
      result_.asks_for_help = true;
      return;
    }
    if (const std::size_t equals = name.find('='); equals != std::string::npos && name.starts_with('-')) {
      words_.push_front(name.substr(equals + 1));
      name.resize(equals);
    }
    const Option* option = name.starts_with('-') ? find_option(name) : nullptr;
    if (option == nullptr)
      throw Error(Fault::kUsage, name, "plait cannot do what this asks of HaplotypeCaller", kSeeHelp);
    const std::string value = take_value(name, *option);
    if (option->kind == Option::Kind::kSwitch && equal_ignoring_case(value, "false")) return;
    if (!option->note.empty()) result_.notes.push_back(fmt::format("{} has no effect: {}", name, option->note));
    if (!option->warning.empty()) result_.warnings.push_back(fmt::format("{}: {}", name, option->warning));
    apply(name, *option, value);
  }

  void apply(const std::string& name, const Option& option, const std::string& value) {
    if (option.names == kArgumentsFile) {
      read_file(value);
    } else if (option.names == kAddAnnotation) {
      annotations_.added.insert(value);
    } else if (option.names == kExcludeAnnotation) {
      annotations_.excluded.insert(value);
    } else if (option.becomes == "--output") {
      if (!std::exchange(output_, value).empty())
        throw Error(Fault::kUsage, name, "it is given twice", "Give one output");
    } else {
      add(option.kind == Option::Kind::kChoice ? chosen(name, option, value) : option.becomes);
      if (option.kind == Option::Kind::kValue && !option.becomes.empty()) result_.arguments.push_back(value);
    }
  }

  /// The value of a boolean option may be omitted, and is then true.
  std::string take_value(const std::string& name, const Option& option) {
    if (option.kind == Option::Kind::kSwitch ||
        (option.kind == Option::Kind::kChoice && option.choices[0].first == "true")) {
      const bool has_value =
          !words_.empty() && (equal_ignoring_case(words_[0], "true") || equal_ignoring_case(words_[0], "false"));
      return has_value ? pop() : "true";
    }
    if (words_.empty()) throw Error(Fault::kUsage, name, "it has no value", "Give one");
    return pop();
  }

  static std::string_view chosen(const std::string& name, const Option& option, const std::string& value) {
    for (const auto& [choice, becomes] : option.choices) {
      if (equal_ignoring_case(choice, value)) return becomes;
    }
    throw Error(Fault::kUsage, name + " " + value,
                fmt::format("plait takes only {}", fmt::join(std::views::keys(option.choices), ", ")), kSeeHelp);
  }

  void add(std::string_view becomes) {
    constexpr std::string_view kLogLevel = "--log-level=";
    for (const std::string_view word : text::split_fields(becomes)) {
      no_index_ = no_index_ || word == "--index=none";
      if (word == kAsGvcf) {
        as_gvcf_ = true;
      } else if (word == "--allele-annotations") {
        annotations_.allele_group = true;
      } else if (word.starts_with(kLogLevel)) {
        result_.log_level = word.substr(kLogLevel.size());
      } else {
        result_.arguments.emplace_back(word);
      }
    }
  }

  void read_file(const std::string& path) {
    if (!files_.insert(path).second)
      throw Error(Fault::kUsage, path, "this file of arguments is named twice", "Name it once");
    std::vector<std::string> words;
    text::LineReader lines(path);
    while (const std::optional<std::string_view> line = lines.next())
      std::ranges::move(words_in(*line), std::back_inserter(words));
    words_.insert(words_.begin(), words.begin(), words.end());
  }

  std::deque<std::string> words_;
  std::set<std::string> files_;
  AnnotationChoice annotations_;
  std::string output_;
  bool as_gvcf_ = false;
  bool no_index_ = false;
  Translation result_;
};

}  // namespace

bool is_haplotype_caller(std::span<const std::string> words) {
  std::size_t tool = 0;
  while (tool < words.size() && words[tool].starts_with("--java-options"))
    tool += words[tool] == "--java-options" ? 2 : 1;
  return tool < words.size() && is_tool(words[tool]);
}

Translation translate(std::span<const std::string> words) { return Translator(words).run(); }

std::string help() {
  std::string text =
      "Takes the command line of GATK's HaplotypeCaller, and runs plait call. Any other option is refused.\n\n";
  for (const Option& option : all_options()) {
    std::vector<std::string> effects;
    effects.reserve(option.choices.size() + 1);
    const std::string_view otherwise = option.note.empty() ? "the default" : "accepted";
    for (const auto& [value, becomes] : option.choices)
      effects.push_back(fmt::format("{}: {}", value, becomes.empty() ? otherwise : becomes));
    if (!option.becomes.empty()) effects.emplace_back(option.becomes);
    if (!option.note.empty()) effects.push_back(fmt::format("no effect: {}", option.note));
    if (!option.warning.empty()) effects.emplace_back(option.warning);
    if (option.names == kArgumentsFile) effects.emplace_back("a file with more options");
    if (option.names == kAddAnnotation) effects.push_back("one of " + annotation_names());
    if (option.names == kExcludeAnnotation) effects.emplace_back("--omit-fields, with the annotation's fields");
    text += fmt::format("  {}\n      {}\n", option.names, fmt::join(effects, "\n      "));
  }
  return text + "\nExample:\n  plait HaplotypeCaller -R ref.fa -I reads.bam -O sample.g.vcf.gz -ERC GVCF\n";
}

}  // namespace plait::gatk
