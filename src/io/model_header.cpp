#include "src/io/model_header.hpp"

#include <spdlog/spdlog.h>

#include "plait/error.hpp"
#include "src/io/header_fields.hpp"
#include "src/io/text.hpp"
#include "src/io/vcf_lines.hpp"

namespace plait {
namespace {

constexpr int kModelVersion = 1;
constexpr std::string_view kPriorsKey = "##plaitIndelPriors=<";
constexpr std::string_view kGapsKey = "##plaitGaps=<";
constexpr std::string_view kDepthKey = "##plaitDepth=<";

std::string text_of(const ByRepeat<u8>& table) {
  std::string text;
  for (const auto& row : table.rows) text += fmt::format("{}{}", text.empty() ? "" : "/", fmt::join(row, " "));
  return text;
}

/// The fields of one line.
class ModelLine {
 public:
  ModelLine(std::string path, std::string_view line)
      : path_(std::move(path)), fields_(HeaderFields::of(line).value_or(HeaderFields())) {
    if (field("Version") != std::to_string(kModelVersion)) {
      throw Error(Fault::kInput, path_,
                  fmt::format("its model has version {}, which this plait does not know", field("Version")),
                  "Use the release that wrote it, or leave out --model");
    }
  }

  [[nodiscard]] std::string name(std::string_view key) const {
    const std::optional<std::string> name = percent_decoded(field(key));
    if (!name) fail(key);
    return *name;
  }

  [[nodiscard]] int number(std::string_view key, Range allowed) const { return number(key, field(key), allowed); }

  void read_row(std::string_view key, Range allowed, std::span<u8> row) const {
    read_numbers(key, field(key), allowed, row);
  }

  void read_table(std::string_view key, Range allowed, ByRepeat<u8>& table) const {
    std::string_view text = field(key);
    for (auto& row : table.rows) read_numbers(key, take_field(text, '/'), allowed, row);
    if (!text.empty()) fail(key);
  }

 private:
  [[noreturn]] void fail(std::string_view key) const {
    throw Error(Fault::kInput, path_, fmt::format("the field {} of its model is missing or damaged", key),
                "Give the file as plait wrote it, or leave out --model");
  }

  [[nodiscard]] std::string_view field(std::string_view key) const {
    const std::optional<std::string_view> value = fields_.find(key);
    if (!value) fail(key);
    return *value;
  }

  [[nodiscard]] int number(std::string_view key, std::string_view text, Range allowed) const {
    const int value = number_in<int>(text).value_or(allowed.end);
    if (!allowed.contains(value)) fail(key);
    return value;
  }

  void read_numbers(std::string_view key, std::string_view text, Range allowed, std::span<u8> values) const {
    for (u8& value : values) value = number(key, take_field(text, ' '), allowed);
    if (!text.empty()) fail(key);
  }

  std::string path_;
  HeaderFields fields_;
};

LearntModel stored_model(const std::string& path) {
  LearntModel model;
  int prior_lines = 0;
  const VcfLines file(path);
  for (const std::string_view text : file.meta_lines()) {
    if (text.starts_with(kPriorsKey)) {
      ModelLine(path, text).read_table("Phred", {kLowestIndelPrior, kPlainIndelPrior + 1}, model.indel_priors);
      ++prior_lines;
    } else if (text.starts_with(kDepthKey)) {
      const ModelLine line(path, text);
      const int median = line.number("Median", {0, 1000});
      model.samples.push_back({line.name("ID"), {median, line.number("Spread", {median > 0 ? 1 : 0, 100})}});
    } else if (text.starts_with(kGapsKey)) {
      const ModelLine line(path, text);
      LibraryModel& library =
          model.libraries.emplace_back(LibraryModel{{line.name("Sample"), line.name("Library")}, {}});
      line.read_table("Insertion", {kLowestOpen, kPlainOpen + 1}, library.gaps.insertion);
      line.read_table("Deletion", {kLowestOpen, kPlainOpen + 1}, library.gaps.deletion);
      line.read_row("Extension", {kLowestExtension, kPlainExtension + 1}, library.gaps.extension);
    }
  }
  if (prior_lines != 1 || model.libraries.empty()) {
    throw Error(Fault::kInput, path, "its header does not hold one model",
                "Give a file that plait call wrote, or leave out --model");
  }
  return model;
}

}  // namespace

std::string model_header_lines(const LearntModel& model) {
  std::string text =
      fmt::format("{}ID=all,Version=\"{}\",Phred=\"{}\">\n", kPriorsKey, kModelVersion, text_of(model.indel_priors));
  for (const auto& [name, gaps] : model.libraries) {
    text +=
        fmt::format(
            R"({0}ID={1}:{2},Version="{3}",Sample="{1}",Library="{2}",Insertion="{4}",Deletion="{5}",Extension="{6}">)",
            kGapsKey, percent_encoded(name.sample), percent_encoded(name.library), kModelVersion,
            text_of(gaps.insertion), text_of(gaps.deletion), fmt::join(gaps.extension, " ")) +
        "\n";
  }
  for (const auto& [name, depth] : model.samples) {
    text += fmt::format(R"({}ID={},Version="{}",Median="{}",Spread="{}">)", kDepthKey, percent_encoded(name),
                        kModelVersion, depth.median, depth.spread) +
            "\n";
  }
  return text;
}

bool has_model(std::span<const std::string> header) {
  return std::ranges::any_of(header, [](const std::string& line) { return line.starts_with(kPriorsKey); });
}

LearntModel read_model(const std::string& path, std::span<const LibraryName> libraries) {
  const LearntModel old = stored_model(path);
  const std::vector<LibraryModel>& stored = old.libraries;
  LearntModel model = flat_model(libraries);
  model.indel_priors = old.indel_priors;
  for (SampleModel& sample : model.samples) {
    if (const auto same = std::ranges::find(old.samples, sample.name, &SampleModel::name); same != old.samples.end())
      sample = *same;
  }
  for (LibraryModel& own : model.libraries) {
    const LibraryName& name = own.name;
    const LibraryModel& nearest = *std::ranges::max_element(stored, {}, [&](const LibraryModel& library) {
      return std::pair(library.name == name, library.name.sample == name.sample);
    });
    if (nearest.name.sample != name.sample && stored.front().name.sample != stored.back().name.sample) {
      throw Error(Fault::kInput, path, "it has models of several samples, but none of " + name.sample,
                  "Leave out --model");
    }
    if (nearest.name != name) {
      spdlog::warn("{} has no model of sample {}, library '{}': using that of {}, '{}'", path, name.sample,
                   name.library, nearest.name.sample, nearest.name.library);
    }
    own.gaps = nearest.gaps;
  }
  return model;
}

}  // namespace plait
