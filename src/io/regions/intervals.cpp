#include "src/io/regions/intervals.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <unordered_map>

#include "plait/detail/types/region_set.hpp"
#include "plait/error.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"
#include "src/io/text/table_cells.hpp"
#include "src/io/vcf/record_view.hpp"

namespace plait::regions {
namespace {

enum class Format : u8 { kBed, kPicard, kVcf, kRegions };

std::optional<Format> format_of(std::string_view path) {
  const std::string name = text::name_without_added_endings(path);
  if (name.ends_with(".BED")) return Format::kBed;
  if (name.ends_with(".INTERVAL_LIST")) return Format::kPicard;
  if (name.ends_with(".VCF") || name.ends_with(".GVCF")) return Format::kVcf;
  if (name.ends_with(".LIST") || name.ends_with(".INTERVALS")) return Format::kRegions;
  return {};
}

using Cells = std::vector<std::string>;

/// Splits each cell at its spaces. Empty cells keep their columns.
Cells cut_at_spaces(const Cells& cells) {
  Cells words;
  for (const std::string& cell : cells) {
    if (cell.empty()) words.emplace_back();
    for (const std::string_view word : text::split_fields(cell)) words.emplace_back(word);
  }
  return words;
}

/// Splits a row. Hand-edited files may mix tabs and spaces between the first columns.
Cells cells_of(std::string_view line, Format format) {
  if (format == Format::kRegions && text::trimmed(line).find_first_of(" \t") == std::string_view::npos &&
      line.find(':') < line.find_first_of(",;")) {
    // Commas in a region are thousands separators, except trailing ones from a spreadsheet's empty columns.
    return text::split_cells(line.substr(0, line.find_last_not_of(",; ") + 1), '\t');
  }
  Cells cells = text::split_row(line);
  const auto has_positions = [&](const Cells& all) {
    return all.size() > 2 && text::whole_number(all[1]) && (format == Format::kVcf || text::whole_number(all[2]));
  };
  if (has_positions(cells) || line.find('\t') == std::string_view::npos) return cells;
  // Before an empty cell, `1 500` is one position and not two.
  if (cells.size() > 2 && cells[2].empty() && text::whole_number(cells[1])) return cells;
  if (Cells words = cut_at_spaces(cells); has_positions(words)) return words;
  return cells;
}

std::optional<i64> parse_number(std::string_view text) {
  std::string digits(text);
  std::erase(digits, ',');
  return text::number_in<u32>(digits);
}

class IntervalParser {
 public:
  IntervalParser(std::span<const Contig> contigs, const IntervalRules& rules) : contigs_(contigs), rules_(&rules) {
    for (int index = 0; index < size_of(contigs); ++index) by_name_.emplace(contigs[index].name, index);
  }

  void add_argument(const std::string& argument) {
    place_ = rules_->flag + " " + argument;
    fault_ = Fault::kUsage;
    const std::optional<Format> format = format_of(argument);
    if (std::error_code ignored; rules_->genome_wide) {
      add_file(argument, format.value_or(Format::kBed));
    } else if (by_name_.contains(argument) || (!format && !std::filesystem::is_regular_file(argument, ignored))) {
      add_region(argument);
    } else if (format) {
      add_file(argument, *format);
    } else {
      fail("the file's name does not tell its format, and BED counts from 0 where the others count from 1",
           "Name it .bed, .interval_list, .list, .intervals or .vcf");
    }
  }

  void add_file(const std::string& path, Format format) {
    fault_ = Fault::kInput;
    const std::size_t before = found_.size();
    text::LineReader lines(path);
    while (const auto line = lines.next()) {
      const Cells fields = cells_of(*line, format);
      if (!fields.empty() && fields[0] == "@SQ") note_length(fields);
      if (fields.empty() || is_header(fields, found_.size() == before)) continue;
      place_ = lines.place();
      if (format == Format::kRegions && fields.size() == 1) {
        add_region(fields[0]);
      } else {
        add_row(fields, format == Format::kRegions ? Format::kPicard : format);
      }
    }
    other_builds_.clear();
    if (found_.size() == before) spdlog::warn("{} has no intervals on the contigs of {}", path, rules_->contig_source);
  }

  std::vector<Interval> merged() { return RegionSet::union_of(std::move(found_)).intervals(); }

 private:
  [[noreturn]] void fail(const std::string& cause, const std::string& remedy) const {
    throw Error(fault_, place_, cause, remedy);
  }

  [[noreturn]] void fail_on_contig(std::string_view name) const {
    fail(fmt::format("{} has no contig '{}'", rules_->contig_source, name),
         fmt::format("Use the names that it has, such as '{}'", contigs_.front().name));
  }

  void add(std::string_view name, i64 begin, i64 end, std::string_view row_name = "") {
    const auto known = by_name_.find(name);
    if (known == by_name_.end()) {
      // A row on chrY may be skipped if the reference lacks it, but `20` for `chr20` is a naming mismatch.
      const std::string alias = name.starts_with("chr") ? std::string(name.substr(3)) : "chr" + std::string(name);
      if (!rules_->genome_wide || by_name_.contains(alias)) fail_on_contig(name);
      return;
    }
    const int length = contigs_[known->second].length;
    if (const auto other = other_builds_.find(known->second); other != other_builds_.end()) {
      fail(fmt::format("contig {} has {} bases in its header but {} in {}", name, other->second, length,
                       rules_->contig_source),
           "Give the list for this build of the reference");
    }
    if (begin < 0 || end < begin) fail("the interval is not from a first position to a later one", "Correct it");
    if (begin >= length) {
      fail(fmt::format("the interval starts after the end of {}, which has {} bases", name, length),
           "Check that it is for this build of the reference");
    }
    const i64 padding = rules_->padding;
    found_.push_back({known->second,
                      {static_cast<int>(std::max<i64>(0, begin - padding)),
                       static_cast<int>(std::min<i64>(end + padding, length))}});
    if (rules_->visit) rules_->visit(found_.back(), row_name, place_);
  }

  void add_region(std::string_view text) {
    constexpr i64 kToTheEnd = std::numeric_limits<u32>::max();
    if (!by_name_.contains(text) && text::upper_case(text) == "UNMAPPED") {
      spdlog::info("{} has no effect: reads without a place give no calls", place_);
      return;
    }
    const std::size_t colon = text.rfind(':');
    if (by_name_.contains(text) || colon == std::string_view::npos) {
      add(text, 0, kToTheEnd);
      return;
    }
    std::string_view numbers = text.substr(colon + 1);
    const bool open_ended = numbers.ends_with('+');
    if (open_ended) numbers.remove_suffix(1);
    const std::size_t dash = open_ended ? std::string_view::npos : numbers.find('-');
    const std::optional<i64> first = parse_number(numbers.substr(0, dash));
    const std::optional<i64> last = dash == std::string_view::npos ? first : parse_number(numbers.substr(dash + 1));
    if (!first || !last || *first < 1 || *last < *first)
      fail("this is not a region", "Write CONTIG, CONTIG:POS, CONTIG:POS+ or CONTIG:FIRST-LAST, counting from 1");
    add(text.substr(0, colon), *first - 1, open_ended ? kToTheEnd : *last);
  }

  [[nodiscard]] i64 position(const std::string& cell) const {
    const std::optional<i64> number = text::whole_number(cell);
    if (!number) fail(fmt::format("a position is not a whole number: '{}'", cell), "Write it in plain digits");
    return *number;
  }

  void add_row(const Cells& fields, Format format) {
    const std::size_t needed = format == Format::kVcf ? 4 : 3;
    if (fields.size() < needed) fail(fmt::format("the line has fewer than {} columns", needed), "Correct it");
    for (const std::size_t column : {std::size_t{0}, std::size_t{1}, needed - 1}) {
      if (fields[column].empty())
        fail(fmt::format("column {} is empty", column + 1), "Fill it in, or put only one separator between two cells");
    }
    const i64 first = position(fields[1]);
    constexpr std::size_t kInfoColumn = 7;
    const i64 last =
        format == Format::kVcf
            ? std::max<i64>(first - 1 + size_of(fields[3]),
                            vcf::end_in(fields.size() > kInfoColumn ? fields[kInfoColumn] : "").value_or(0))
            : position(fields[2]);
    // An interval_list has the strand before the name.
    const std::size_t name_column =
        format == Format::kPicard && fields.size() > 4 && (fields[3] == "+" || fields[3] == "-") ? 4 : 3;
    const bool has_name = format != Format::kVcf && fields.size() > name_column;
    add(fields[0], format == Format::kBed ? first : first - 1, last,
        has_name ? std::string_view(fields[name_column]) : "");
  }

  /// Matches comments, Picard's header, UCSC and Excel directives, and a first line of column titles.
  [[nodiscard]] bool is_header(const Cells& fields, bool first_row) const {
    if (by_name_.contains(fields[0])) return false;
    const auto is_word = [](std::string_view field) {
      return !field.empty() && field.find_first_of("0123456789") == std::string::npos;
    };
    const std::string_view word = std::string_view(fields[0]).substr(0, fields[0].find(' '));
    return word.starts_with('#') || word.starts_with('@') || word == "track" || word == "browser" || word == "sep=" ||
           (first_row && fields.size() > 2 && is_word(fields[1]) && is_word(fields[2]));
  }

  /// Records an @SQ line of an interval_list whose length shows that it is for another build.
  void note_length(const Cells& fields) {
    const auto tag = [&](std::string_view key) {
      const auto found = std::ranges::find_if(fields, [&](const std::string& field) { return field.starts_with(key); });
      return found == fields.end() ? std::string_view() : std::string_view(*found).substr(key.size());
    };
    const auto known = by_name_.find(tag("SN:"));
    const std::optional<i64> length = text::whole_number(tag("LN:"));
    if (known != by_name_.end() && length && *length != contigs_[known->second].length)
      other_builds_.emplace(known->second, *length);
  }

  std::span<const Contig> contigs_;
  const IntervalRules* rules_;
  std::unordered_map<std::string_view, int> by_name_;
  std::unordered_map<int, i64> other_builds_;  ///< contigs to which the file's header gives another length
  std::vector<Interval> found_;
  std::string place_;
  Fault fault_ = Fault::kUsage;
};

}  // namespace

std::vector<Interval> parse_intervals(std::span<const std::string> arguments, std::span<const Contig> contigs,
                                      const IntervalRules& rules) {
  if (arguments.empty()) {
    std::vector<Interval> whole;
    for (int index = 0; index < size_of(contigs); ++index) {
      if (contigs[index].length > 0) whole.push_back({index, {0, contigs[index].length}});
    }
    return whole;
  }
  IntervalParser parser(contigs, rules);
  for (const std::string& argument : arguments) parser.add_argument(argument);
  return parser.merged();
}

void each_bed_row(const std::string& path, std::span<const Contig> contigs, const RowVisitor& visit) {
  const IntervalRules rules{.visit = visit};
  IntervalParser(contigs, rules).add_file(path, format_of(path).value_or(Format::kBed));
}

}  // namespace plait::regions
