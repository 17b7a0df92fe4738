
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <utility>

#include "src/commands/explain/story.hpp"
#include "src/commands/explain/verdict.hpp"
#include "src/io/text/fields.hpp"
#include "src/report/html.hpp"

namespace plait::explain {
namespace {

// Lengths are in pixels.
constexpr double kWidth = 1100;
constexpr double kMargin = 10;
constexpr double kLetterWidth = 7;
constexpr std::array kBaseColours = {"#009e73", "#0072b2", "#e69f00", "#d7191c", "#555"};
constexpr int kLowMapq = 30;
constexpr int kLowBaseQuality = 20;

/// An SVG picture whose x axis is a range of the contig.
class Canvas {
 public:
  explicit Canvas(Range shown) : evidence_(shown) {}

  [[nodiscard]] double base_width() const { return (kWidth - (2 * kMargin)) / evidence_.length(); }
  [[nodiscard]] double x(double pos) const { return kMargin + ((pos - evidence_.begin) * base_width()); }

  void add(const std::string& markup) { markup_ += markup; }

  void box(double from, double to, double y, double height, const std::string& attributes) {
    add(fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}/>)", x(from), y,
                    std::max(1.5, x(to) - x(from)), height, attributes));
  }

  void text(double at_x, double y, const std::string& words, const std::string& attributes) {
    add(report::svg_label(at_x, y, attributes, words));
  }

  /// Returns the `<svg>` element, with the site highlighted in the background.
  [[nodiscard]] std::string finish(const Findings& findings, double height, const char* label) const {
    Canvas behind(evidence_);
    behind.box(findings.site.range.begin, findings.site.range.end, 0, height, R"(fill="#ffe9a8")");
    return fmt::format(
        R"(<svg role="img" aria-label="{2}" width="{0}" height="{1:.0f}" viewBox="0 0 {0} {1:.0f}">{3}{4}</svg>)",
        kWidth, height, label, behind.markup_, markup_);
  }

 private:
  Range evidence_;
  std::string markup_;
};

void draw_ruler(const Findings& findings, Range shown, double y, Canvas& canvas) {
  const int step = shown.length() > 800 ? 200 : 50;
  canvas.box(shown.begin, shown.end, y - 1, 3, R"(fill="#1d2430")");
  for (int pos = shown.begin; pos < shown.end; ++pos) {
    const u8 base = findings.site.ref()[pos];
    const double middle = canvas.x(pos + 0.5);
    if (canvas.base_width() >= kLetterWidth) {
      canvas.text(middle, y + 15, {decode_base(base)},
                  fmt::format(R"(text-anchor="middle" font-size="10" fill="{}")", kBaseColours[base]));
    } else {
      canvas.box(pos, pos + 1, y + 6, 8, fmt::format(R"(fill="{}")", kBaseColours[base]));
    }
    if ((pos + 1) % step == 0 && middle > 40 && middle < kWidth - 40)
      canvas.text(middle, y + 30, std::to_string(pos + 1), R"(text-anchor="middle" fill="#5c6675")");
  }
}

void draw_row(const Findings& findings, const output::AlignedRow& row, double y, double height, Canvas& canvas) {
  const bool is_read = !row.name.empty();
  const char* body = row.read.reverse ? "#e6d3d8" : "#ccd8e4";
  const auto end = row.pos + static_cast<int>(row.columns.size() - std::ranges::count(row.columns, 'I'));
  canvas.add("<g>" + (is_read ? report::element("title", fmt::format("{}, {}, MAPQ {}", row.name,
                                                                     findings.samples[row.read.sample], row.read.mapq))
                              : ""));
  canvas.box(row.pos, end, y, height,
             fmt::format(R"(fill="{}"{})", is_read ? body : "#8a93a0",
                         is_read && row.read.mapq < kLowMapq ? R"( stroke="#5c6675" stroke-width=".6")" : ""));
  int pos = row.pos;
  std::size_t offset = 0;
  for (const char column : row.columns) {
    if (column == 'D') {
      canvas.box(pos, pos + 1.05, y, height, R"(fill="#fff")");
      canvas.box(pos, pos + 1.05, y + (height / 2) - 0.5, 1, R"(fill="#000")");
    } else if (column == 'I') {
      canvas.box(pos - 0.25, pos + 0.25, y - 0.5, height + 1, R"(fill="#762a83")");
    } else if (const u8 base = encode_base(row.bases[offset]); base != findings.site.ref()[pos]) {
      canvas.box(pos, pos + 1, y, height,
                 fmt::format(R"(fill="{}" opacity="{}")", kBaseColours[base],
                             is_read && row.quals[offset] < kLowBaseQuality ? 0.3 : 1));
    }
    pos += column == 'I' ? 0 : 1;
    offset += column == 'D' ? 0 : 1;
  }
  canvas.add("</g>\n");
}

/// Draws each event as an arc over the reference, on the lowest level where its label overlaps no other.
std::string draw_haplotype_graph(const Findings& findings, const WindowFindings& window) {
  struct Arc {
    const Event* event;
    std::string label;
    double label_x;
    int level;
    int fragments;
  };
  constexpr double kLevelHeight = 22;
  Canvas canvas(window.window.ref);
  std::vector<Arc> arcs;
  std::vector<double> taken_until;  // on each level, by the last label
  for (int index = 0; index < size_of(window.events); ++index) {
    const Event& event = window.events[index];
    int fragments = 0;
    for (const auto& haplotype : window.haplotypes)
      fragments += has_bit(haplotype.events, index) ? haplotype.fragments : 0;
    const std::string label = fmt::format("{} ({})", findings.site.allele_text(event), fragments);
    const double width = 1.15 * kLetterWidth * size_of(label);
    const double left =
        std::clamp(canvas.x((event.pos + event.end()) / 2.0) - (width / 2), 0.0, std::max(0.0, kWidth - width));
    const auto level =
        std::ranges::find_if(taken_until, [&](double until) { return until < left; }) - taken_until.begin();
    taken_until.resize(std::max<std::size_t>(taken_until.size(), level + 1));
    taken_until[level] = left + width;
    arcs.push_back({&event, label, left + (width / 2), static_cast<int>(level), fragments});
  }
  const double line = 30 + (kLevelHeight * size_of(taken_until));
  std::string labels;
  for (const Arc& arc : arcs) {
    const char* colour = findings.site.range.contains(arc.event->anchor()) ? "#d55e00" : "#0072b2";
    const double top = line - 24 - (kLevelHeight * arc.level);
    const double from = canvas.x(arc.event->pos) - 3;
    const double to = canvas.x(arc.event->end()) + 3;
    const double pull = line - ((line - top) * 4 / 3);
    canvas.add(fmt::format(
        R"(<path d="M{0:.1f} {2}C{3:.1f} {5:.1f} {4:.1f} {5:.1f} {1:.1f} {2}" fill="none" stroke="{6}" stroke-width="{7:.1f}" opacity=".7"/>)",
        from, to, line, from - 14, to + 14, pull, colour, 0.7 + (4.0 * arc.fragments / std::max(1, window.fragments))));
    const std::string style =
        fmt::format(R"(text-anchor="middle" fill="{}" stroke="#fff" stroke-width="3" paint-order="stroke")", colour);
    labels += report::svg_label(arc.label_x, top - 5, style, arc.label);
  }
  canvas.add(labels);
  draw_ruler(findings, window.window.ref, line, canvas);
  return canvas.finish(findings, line + 36, "haplotype graph");
}

std::string draw_stacked_reads(const Findings& findings, const WindowFindings& window) {
  constexpr double kRowHeight = 7;
  constexpr std::size_t kLongestTitle = 150;
  Canvas canvas(window.window.ref);
  draw_ruler(findings, window.window.ref, 4, canvas);
  double y = 40;
  const int haplotypes = size_of(window.haplotypes);
  for (int group = 0; group <= haplotypes; ++group) {
    std::vector<const output::AlignedRow*> reads;
    for (const output::AlignedRow& row : std::span(window.rows).subspan(haplotypes)) {
      if (row.haplotype == (group < haplotypes ? group : output::AlignedRow::kUndecided)) reads.push_back(&row);
    }
    if (reads.empty()) continue;
    std::ranges::stable_sort(reads, {}, [](const output::AlignedRow* row) {
      return std::tuple(row->read.sample, row->read.reverse, row->pos);
    });
    const std::string title = group < haplotypes ? fmt::format("h{}, {} reads: {}", group, reads.size(),
                                                               haplotype_text(findings, window, group))
                                                 : fmt::format("{} reads that fit several haplotypes", reads.size());
    canvas.text(kMargin, y + 16, text::shortened(title, kLongestTitle), R"(font-weight="bold")");
    y += 22;
    if (group < haplotypes) draw_row(findings, window.rows[group], std::exchange(y, y + 13), 10, canvas);
    for (const output::AlignedRow* read : reads)
      draw_row(findings, *read, std::exchange(y, y + kRowHeight), kRowHeight - 1, canvas);
  }
  return canvas.finish(findings, y + 4, "reads by haplotype");
}

}  // namespace

std::string explain_page(const Findings& findings) {
  std::string body = report::element("p class=\"warning\"", verdict_of(findings));
  if (findings.window && !findings.window->haplotypes.empty()) {
    body += report::element("h2", "Haplotype graph");
    body += report::note(
        "The line is the reference and each arc an allele, with the fragments that favour a haplotype that "
        "has it. Alleles of the site are orange.");
    body += draw_haplotype_graph(findings, *findings.window);
    body += report::element("h2", "Reads by haplotype");
    body += report::note(
        "Forward reads are blue-grey and reverse ones pink-grey; those with MAPQ under 30 are outlined. "
        "Mismatches have their base's colour, faint if of low quality. Purple marks are insertions, and "
        "thin lines deletions. Point at a read for its name.");
    body += draw_stacked_reads(findings, *findings.window);
  }
  for (const Chapter& chapter : story_of(findings)) {
    body += report::element("h2", chapter.title) + "<ul>";
    for (const std::string& line : chapter.lines)
      body += report::element(line.starts_with(' ') ? "li class=\"inner\"" : "li", line);
    body += "</ul>";
  }
  return report::page("What happened at " + findings.site.name, body, ".inner { margin-left: 2em }");
}

}  // namespace plait::explain
