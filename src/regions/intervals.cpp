#include "src/regions/intervals.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <optional>
#include <unordered_map>

#include "plait/error.hpp"
#include "src/io/line_reader.hpp"
#include "src/regions/region_set.hpp"

namespace plait {
namespace {

enum class Format : u8 { kBed, kPicard, kVcf, kRegions };

std::optional<Format> format_of(std::string_view path) {
  if (path.ends_with(".gz")) path.remove_suffix(3);
  if (path.ends_with(".bed")) return Format::kBed;
  if (path.ends_with(".interval_list")) return Format::kPicard;
  if (path.ends_with(".vcf")) return Format::kVcf;
  if (path.ends_with(".list") || path.ends_with(".intervals")) return Format::kRegions;
  return {};
}

std::optional<i64> parse_number(std::string_view text) {
  std::string digits(text);
  std::erase(digits, ',');
  u32 value = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || stop != digits.data() + digits.size()) return {};
  return value;
}

class IntervalParser {
 public:
  IntervalParser(std::span<const Contig> contigs, const IntervalRules& rules, RowVisitor visit = {})
      : contigs_(contigs), rules_(&rules), visit_(std::move(visit)) {
    for (int index = 0; index < size_of(contigs); ++index) by_name_.emplace(contigs[index].name, index);
  }

  void add_argument(const std::string& argument) {
    place_ = rules_->flag + " " + argument;
    fault_ = Fault::kUsage;
    const std::optional<Format> format = format_of(argument);
    if (rules_->genome_wide) {
      add_file(argument, format.value_or(Format::kBed));
    } else if (by_name_.contains(argument) || (!format && !std::filesystem::is_regular_file(argument))) {
      add_region(argument);
    } else if (format) {
      add_file(argument, *format);
    } else {
      fail("the file's name does not tell its format, and BED counts from 0 where the others count from 1",
           "Name it .bed, .interval_list, .list, .intervals or .vcf");
    }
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

  void add(std::string_view name, i64 begin, i64 end) {
    const auto known = by_name_.find(name);
    if (known == by_name_.end()) {
      // A row on chrY is no mistake beside a reference without it; one on `20` beside `chr20` is.
      const std::string respelt = name.starts_with("chr") ? std::string(name.substr(3)) : "chr" + std::string(name);
      if (!rules_->genome_wide || by_name_.contains(respelt)) fail_on_contig(name);
      return;
    }
    const int length = contigs_[known->second].length;
    if (begin < 0 || end < begin) fail("the interval is not from a first position to a later one", "Correct it");
    if (begin >= length) {
      fail(fmt::format("the interval starts after the end of {}, which has {} bases", name, length),
           "Check that it is for this build of the reference");
    }
    const i64 padding = rules_->padding;
    found_.push_back({known->second,
                      {static_cast<int>(std::max<i64>(0, begin - padding)),
                       static_cast<int>(std::min<i64>(end + padding, length))}});
  }

  void add_region(std::string_view text) {
    constexpr i64 kToTheEnd = std::numeric_limits<u32>::max();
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
    if (!first || !last || *first < 1 || *last < *first) {
      fail("this is not a region", "Write CONTIG, CONTIG:POS, CONTIG:POS+ or CONTIG:FIRST-LAST, counting from 1");
    }
    add(text.substr(0, colon), *first - 1, open_ended ? kToTheEnd : *last);
  }

  void add_row(const std::vector<std::string_view>& fields, Format format) {
    const std::size_t needed = format == Format::kVcf ? 4 : 3;
    if (fields.size() < needed) fail(fmt::format("the line has fewer than {} columns", needed), "Correct it");
    const std::optional<i64> first = parse_number(fields[1]);
    const std::optional<i64> last =
        format == Format::kVcf ? first.value_or(0) - 1 + size_of(fields[3]) : parse_number(fields[2]);
    if (!first || !last) fail("a position is not a whole number", "Correct it");
    const std::size_t before = found_.size();
    add(fields[0], format == Format::kBed ? *first : *first - 1, *last);
    if (visit_ && found_.size() > before) visit_(found_.back(), fields.size() > 3 ? fields[3] : "", place_);
  }

  /// Comments, Picard's header, the genome browser's lines, and a first line of column titles.
  [[nodiscard]] bool is_header(const std::vector<std::string_view>& fields, bool first_row) const {
    if (by_name_.contains(fields[0])) return false;
    const auto is_word = [](std::string_view field) { return field.find_first_of("0123456789") == std::string::npos; };
    return fields[0][0] == '#' || fields[0][0] == '@' || fields[0] == "track" || fields[0] == "browser" ||
           (first_row && fields.size() > 2 && is_word(fields[1]) && is_word(fields[2]));
  }

  void add_file(const std::string& path, Format format) {
    fault_ = Fault::kInput;
    const std::size_t before = found_.size();
    LineReader lines(path);
    while (const auto line = lines.next()) {
      const std::vector<std::string_view> fields = split_fields(*line);
      if (fields.empty() || is_header(fields, found_.size() == before)) continue;
      place_ = lines.place();
      if (format == Format::kRegions && fields.size() == 1) {
        add_region(fields[0]);
      } else {
        add_row(fields, format == Format::kRegions ? Format::kPicard : format);
      }
    }
    if (found_.size() == before) spdlog::warn("{} has no intervals on the contigs of {}", path, rules_->contig_source);
  }

  std::span<const Contig> contigs_;
  const IntervalRules* rules_;
  RowVisitor visit_;
  std::unordered_map<std::string_view, int> by_name_;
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
  const IntervalRules rules{.genome_wide = true};
  IntervalParser(contigs, rules, visit).add_argument(path);
}

}  // namespace plait
