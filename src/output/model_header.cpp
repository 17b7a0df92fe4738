#include "src/output/model_header.hpp"

#include <spdlog/spdlog.h>

#include "plait/error.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/header_fields.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait::output {
namespace {

/// Version 2 added the profile and design lines, version 3 those of checks and base errors, and version 4 that of long
/// reads. Each line keeps the version that added it.
constexpr int kModelVersion = 1;
constexpr int kProfileVersion = 2;
constexpr int kChecksVersion = 3;
constexpr int kLongReadsVersion = 4;
constexpr std::string_view kPriorsKey = "##plaitIndelPriors=<";
constexpr std::string_view kGapsKey = "##plaitGaps=<";
constexpr std::string_view kDepthKey = "##plaitDepth=<";
constexpr std::string_view kProfileKey = "##plaitProfile=<";
constexpr std::string_view kDesignKey = "##plaitDesign=<";
constexpr std::string_view kChecksKey = "##plaitChecks=<";
constexpr std::string_view kBaseErrorsKey = "##plaitBaseErrors=<";
constexpr std::string_view kLongReadsKey = "##plaitLongReads=<";
constexpr std::string_view kUnknown = ".";
/// An exclusive upper bound for depths and percentages, which have no limit of their own.
constexpr int kBeyondAnyDepth = std::numeric_limits<int>::max();

std::string text_of(const model::ByRepeat<u8>& table) {
  std::string text;
  for (const auto& row : table.rows) text += fmt::format("{}{}", text.empty() ? "" : "/", fmt::join(row, " "));
  return text;
}

/// Parses the fields of one header line, and throws if one is missing or out of range.
class ModelLine {
 public:
  ModelLine(std::string path, std::string_view line, int version = kModelVersion)
      : path_(std::move(path)), fields_(vcf::HeaderFields::of(line).value_or(vcf::HeaderFields())) {
    if (field("Version") != std::to_string(version)) {
      throw Error(Fault::kInput, path_,
                  fmt::format("its model has version {}, which this plait does not know", field("Version")),
                  "Use the release that wrote it, or leave out --model");
    }
  }

  [[nodiscard]] std::string name(std::string_view key) const {
    const std::optional<std::string> name = vcf::percent_decoded(field(key));
    if (!name) fail(key);
    return *name;
  }

  [[nodiscard]] int number(std::string_view key, Range allowed) const { return number(key, field(key), allowed); }

  [[nodiscard]] std::optional<int> number_if_known(std::string_view key, Range allowed) const {
    return field(key) == kUnknown ? std::nullopt : std::optional(number(key, allowed));
  }

  /// Parses space-separated names.
  [[nodiscard]] std::vector<std::string> names(std::string_view key) const {
    std::vector<std::string> all;
    for (std::string_view text = field(key); !text.empty();) {
      const std::optional<std::string> name = vcf::percent_decoded(text::take_field(text, ' '));
      if (!name) fail(key);
      all.push_back(*name);
    }
    return all;
  }

  template <class Row>
  void read_row(std::string_view key, Range allowed, Row& row) const {
    read_numbers(key, field(key), allowed, row);
  }

  /// Parses space-separated NAME:NUMBER pairs.
  [[nodiscard]] std::map<std::string, int, std::less<>> named_numbers(std::string_view key, Range allowed) const {
    std::map<std::string, int, std::less<>> numbers;
    for (std::string_view text = field(key); !text.empty();) {
      std::string_view entry = text::take_field(text, ' ');
      const std::optional<std::string> name = vcf::percent_decoded(text::take_field(entry, ':'));
      if (!name) fail(key);
      numbers[*name] = number(key, entry, allowed);
    }
    return numbers;
  }

  /// The index of the field's value among `names`.
  [[nodiscard]] int choice(std::string_view key, std::span<const std::string_view> names) const {
    const auto found = std::ranges::find(names, field(key));
    if (found == names.end()) fail(key);
    return static_cast<int>(found - names.begin());
  }

  void read_table(std::string_view key, Range allowed, model::ByRepeat<u8>& table) const {
    std::string_view text = field(key);
    for (auto& row : table.rows) read_numbers(key, text::take_field(text, '/'), allowed, row);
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
    const int value = text::number_in<int>(text).value_or(allowed.end);
    if (!allowed.contains(value)) fail(key);
    return value;
  }

  template <class Row>
  void read_numbers(std::string_view key, std::string_view text, Range allowed, Row& values) const {
    for (auto& value : values) value = number(key, text::take_field(text, ' '), allowed);
    if (!text.empty()) fail(key);
  }

  std::string path_;
  vcf::HeaderFields fields_;
};

model::SampleProfile profile_of(const ModelLine& line) {
  constexpr Range kDivergences{1, model::kMaxDivergence + 1};
  constexpr Range kPhreds{0, model::kMaxBalancePhred + 1};
  model::SampleProfile profile;
  profile.divergence = {line.number("Heterozygous", kDivergences), line.number("Homozygous", kDivergences)};
  profile.balance = {line.number("Third", kPhreds), line.number("Quarter", kPhreds), line.number("Tenth", kPhreds)};
  profile.best_mapq = line.number("BestMapq", {1, kUniqueMappingQuality + 1});
  profile.chimeras = line.number("Chimeras", kPhreds);
  model::EvenCoverage& coverage = profile.coverage;
  coverage.median = line.number("Coverage", {0, kBeyondAnyDepth});
  const int least = coverage.median > 0 ? 1 : 0;
  coverage.spread = line.number("Spread", {least, 100});
  line.read_row("ByGc", {least, kBeyondAnyDepth}, coverage.gc_percents);
  coverage.deep_contigs = line.named_numbers("DeepContigs", {100, kBeyondAnyDepth});
  return profile;
}

/// A sample gets its profile only together with the designs of all its libraries.
void read_profiles(const std::string& path, const vcf::VcfReader& file, model::LearntModel& model) {
  std::map<std::string, model::SampleProfile> profiles;
  std::map<LibraryName, model::Design> designs;
  for (const std::string_view text : file.meta_lines()) {
    if (text.starts_with(kProfileKey)) {
      const ModelLine line(path, text, kProfileVersion);
      profiles[line.name("ID")] = profile_of(line);
    } else if (text.starts_with(kDesignKey)) {
      const ModelLine line(path, text, kProfileVersion);
      designs[{line.name("Sample"), line.name("Library")}] =
          static_cast<model::Design>(line.choice("Design", model::kDesignNames));
    }
  }
  for (std::size_t library = 0; library < model.libraries.size(); ++library) {
    const LibraryName& name = model.libraries[library].name;
    if (designs.contains(name)) {
      model.designs[library] = designs.at(name);
    } else {
      profiles.erase(name.sample);
    }
  }
  for (model::SampleModel& sample : model.samples) {
    if (profiles.contains(sample.name)) sample.profile = profiles.at(sample.name);
    sample.profile.is_missing = !profiles.contains(sample.name);
  }
}

void read_checks(const std::string& path, const vcf::VcfReader& file, model::LearntModel& model) {
  constexpr Range kPercents{0, kBeyondAnyDepth};
  for (model::SampleModel& sample : model.samples) sample.checks.is_missing = true;
  for (const std::string_view text : file.meta_lines()) {
    if (!text.starts_with(kChecksKey) && !text.starts_with(kBaseErrorsKey)) continue;
    const ModelLine line(path, text, kChecksVersion);
    const auto sample = std::ranges::find(model.samples, line.name("ID"), &model::SampleModel::name);
    if (sample == model.samples.end()) continue;
    if (text.starts_with(kChecksKey)) {
      sample->checks = {line.number_if_known("Contamination", {0, (model::kContaminationScale / 2) + 1}),
                        line.number_if_known("X", kPercents),
                        line.number_if_known("Y", kPercents),
                        line.number_if_known("NuclearDepth", {0, kBeyondAnyDepth}),
                        line.names("ForeignGroups"),
                        false};
    } else {
      model::BaseErrors& errors = sample->base_errors.emplace();
      errors.shape = line.number("Shape", {1, model::kMaxErrorShape + 1});
      line.read_row("Phred", {1, model::kMaxErrorPhred + 1}, errors.phreds);
    }
  }
}

std::string check_lines(const model::SampleModel& sample) {
  const auto or_unknown = [](std::optional<int> value) {
    return value ? std::to_string(*value) : std::string(kUnknown);
  };
  const std::string start = fmt::format(R"(ID={},Version="{}")", vcf::percent_encoded(sample.name), kChecksVersion);
  std::string text;
  if (const model::SampleChecks& checks = sample.checks; !checks.is_missing) {
    std::vector<std::string> groups = checks.foreign_groups;
    for (std::string& group : groups) group = vcf::percent_encoded(group);
    text += fmt::format(R"({}{},Contamination="{}",X="{}",Y="{}",NuclearDepth="{}",ForeignGroups="{}">)", kChecksKey,
                        start, or_unknown(checks.contamination), or_unknown(checks.x_percent),
                        or_unknown(checks.y_percent), or_unknown(checks.nuclear_depth), fmt::join(groups, " ")) +
            "\n";
  }
  if (sample.base_errors) {
    text += fmt::format(R"({}{},Shape="{}",Phred="{}">)", kBaseErrorsKey, start, sample.base_errors->shape,
                        fmt::join(sample.base_errors->phreds, " ")) +
            "\n";
  }
  return text;
}

void read_long_reads(const ModelLine& line, model::LearntModel& model) {
  const auto library = std::ranges::find(model.libraries, LibraryName{line.name("Sample"), line.name("Library")},
                                         &model::LibraryModel::name);
  if (library == model.libraries.end()) return;
  model::LongReadErrors& errors = library->long_reads;
  errors.platform = static_cast<Platform>(line.choice("Platform", kPlatformNames));
  line.read_row("Substitution", model::kLongReadPhreds, errors.substitution.phreds);
  line.read_row("Insertion", model::kLongReadPhreds, errors.insertion.phreds);
  line.read_row("Deletion", model::kLongReadPhreds, errors.deletion.phreds);
  errors.extension = line.number("Extension", model::kLongReadPhreds);
  line.read_row("HomopolymerExtension", model::kLongReadPhreds, errors.homopolymer_extension);
  line.read_table("PredictedInsertion", model::kLongReadPhreds, errors.predicted_insertion);
  line.read_table("PredictedDeletion", model::kLongReadPhreds, errors.predicted_deletion);
}

std::string long_reads_line(const LibraryName& name, const model::LongReadErrors& errors) {
  if (!errors.are_long()) return "";
  return fmt::format(R"({0}ID={1}:{2},Version="{3}",Sample="{1}",Library="{2}",Platform="{4}",Substitution="{5}",)"
                     R"(Insertion="{6}",Deletion="{7}",Extension="{8}",HomopolymerExtension="{11}",)"
                     R"(PredictedInsertion="{9}",PredictedDeletion="{10}">)",
                     kLongReadsKey, vcf::percent_encoded(name.sample), vcf::percent_encoded(name.library),
                     kLongReadsVersion, kPlatformNames[static_cast<int>(errors.platform)],
                     fmt::join(errors.substitution.phreds, " "), fmt::join(errors.insertion.phreds, " "),
                     fmt::join(errors.deletion.phreds, " "), errors.extension, text_of(errors.predicted_insertion),
                     text_of(errors.predicted_deletion), fmt::join(errors.homopolymer_extension, " ")) +
         "\n";
}

model::LearntModel stored_model(const std::string& path, const vcf::VcfReader& file) {
  model::LearntModel model;
  int prior_lines = 0;
  for (const std::string_view text : file.meta_lines()) {
    if (text.starts_with(kPriorsKey)) {
      ModelLine(path, text)
          .read_table("Phred", {model::kLowestIndelPrior, model::kDefaultIndelPrior + 1}, model.indel_priors);
      ++prior_lines;
    } else if (text.starts_with(kDepthKey)) {
      const ModelLine line(path, text);
      const int median = line.number("Median", {0, 1000});
      model.samples.push_back({line.name("ID"), {median, line.number("Spread", {median > 0 ? 1 : 0, 100})}, {}});
    } else if (text.starts_with(kGapsKey)) {
      const ModelLine line(path, text);
      model::LibraryModel& library =
          model.libraries.emplace_back(model::LibraryModel{{line.name("Sample"), line.name("Library")}, {}});
      line.read_table("Insertion", {model::kLowestGapOpen, model::kDefaultGapOpen + 1}, library.gaps.insertion);
      line.read_table("Deletion", {model::kLowestGapOpen, model::kDefaultGapOpen + 1}, library.gaps.deletion);
      line.read_row("Extension", {model::kLowestGapExtension, model::kDefaultGapExtension + 1}, library.gaps.extension);
    }
  }
  for (const std::string_view text : file.meta_lines()) {
    if (text.starts_with(kLongReadsKey)) read_long_reads(ModelLine(path, text, kLongReadsVersion), model);
  }
  if (prior_lines != 1 || model.libraries.empty()) {
    throw Error(Fault::kInput, path, "its header does not hold one model",
                "Give a file that plait call wrote, or leave out --model");
  }
  return model;
}

}  // namespace

std::string model_header_lines(const model::LearntModel& model) {
  std::string text =
      fmt::format("{}ID=all,Version=\"{}\",Phred=\"{}\">\n", kPriorsKey, kModelVersion, text_of(model.indel_priors));
  for (const auto& [name, gaps, long_reads] : model.libraries) {
    text +=
        fmt::format(
            R"({0}ID={1}:{2},Version="{3}",Sample="{1}",Library="{2}",Insertion="{4}",Deletion="{5}",Extension="{6}">)",
            kGapsKey, vcf::percent_encoded(name.sample), vcf::percent_encoded(name.library), kModelVersion,
            text_of(gaps.insertion), text_of(gaps.deletion), fmt::join(gaps.extension, " ")) +
        "\n" + long_reads_line(name, long_reads);
  }
  for (const auto& [name, depth, profile, checks, errors] : model.samples) {
    text += fmt::format(R"({}ID={},Version="{}",Median="{}",Spread="{}">)", kDepthKey, vcf::percent_encoded(name),
                        kModelVersion, depth.median, depth.spread) +
            "\n";
  }
  return text + profile_header_lines(model);
}

std::string profile_header_lines(const model::LearntModel& model) {
  std::string text;
  for (std::size_t library = 0; library < model.libraries.size(); ++library) {
    const LibraryName& name = model.libraries[library].name;
    text += fmt::format(R"({0}ID={1}:{2},Version="{3}",Sample="{1}",Library="{2}",Design="{4}">)", kDesignKey,
                        vcf::percent_encoded(name.sample), vcf::percent_encoded(name.library), kProfileVersion,
                        model::kDesignNames[static_cast<int>(model.designs[library])]) +
            "\n";
  }
  for (const auto& [name, depth, profile, checks, errors] : model.samples) {
    const model::EvenCoverage& coverage = profile.coverage;
    std::vector<std::string> contigs;
    contigs.reserve(coverage.deep_contigs.size());
    for (const auto& [contig, percent] : coverage.deep_contigs)
      contigs.push_back(fmt::format("{}:{}", vcf::percent_encoded(contig), percent));
    text += fmt::format(R"({}ID={},Version="{}",Heterozygous="{}",Homozygous="{}",Third="{}",Quarter="{}",Tenth="{}",)"
                        R"(BestMapq="{}",Chimeras="{}",Coverage="{}",Spread="{}",ByGc="{}",DeepContigs="{}">)",
                        kProfileKey, vcf::percent_encoded(name), kProfileVersion, profile.divergence.heterozygous,
                        profile.divergence.homozygous, profile.balance.third, profile.balance.quarter,
                        profile.balance.tenth, profile.best_mapq, profile.chimeras, coverage.median, coverage.spread,
                        fmt::join(coverage.gc_percents, " "), fmt::join(contigs, " ")) +
            "\n";
  }
  for (const model::SampleModel& sample : model.samples) text += check_lines(sample);
  return text;
}

bool has_model(std::span<const std::string> header) {
  return std::ranges::any_of(header, [](const std::string& line) { return line.starts_with(kPriorsKey); });
}

model::LearntModel read_model(const std::string& path, std::span<const LibraryName> libraries,
                              std::span<const Platform> platforms) {
  const vcf::VcfReader file(path);
  const model::LearntModel old = stored_model(path, file);
  const std::vector<model::LibraryModel>& stored = old.libraries;
  model::LearntModel model = model::flat_model(libraries);
  model.indel_priors = old.indel_priors;
  for (model::SampleModel& sample : model.samples) {
    if (const auto same = std::ranges::find(old.samples, sample.name, &model::SampleModel::name);
        same != old.samples.end())
      sample = *same;
  }
  for (model::LibraryModel& wanted : model.libraries) {
    const LibraryName& name = wanted.name;
    const Platform platform = platforms.empty() ? Platform::kShort : platforms[&wanted - model.libraries.data()];
    const model::LibraryModel& nearest = *std::ranges::max_element(stored, {}, [&](const model::LibraryModel& library) {
      return std::tuple(library.long_reads.platform == platform, library.name == name,
                        library.name.sample == name.sample);
    });
    if (nearest.long_reads.platform == platform && nearest.name.sample != name.sample &&
        stored.front().name.sample != stored.back().name.sample) {
      throw Error(Fault::kInput, path, "it has models of several samples, but none of " + name.sample,
                  "Leave out --model");
    }
    if (nearest.long_reads.platform != platform) {
      wanted.long_reads.platform = nearest.long_reads.platform;
      continue;
    }
    if (nearest.name != name) {
      spdlog::warn("{} has no model of sample {}, library '{}': using that of {}, '{}'", path, name.sample,
                   name.library, nearest.name.sample, nearest.name.library);
    }
    wanted.gaps = nearest.gaps;
    wanted.long_reads = nearest.long_reads;
  }
  read_profiles(path, file, model);
  read_checks(path, file, model);
  return model;
}

}  // namespace plait::output
