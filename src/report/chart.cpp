#include "src/report/chart.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "src/report/html.hpp"

namespace plait::report {
namespace {

// The edges of the plot area, in pixels.
constexpr double kLeft = 66;
constexpr double kRightMargin = 20;
constexpr double kTop = 30;
constexpr double kBottom = 300;
/// These colours are safe for colour-blind readers.
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7"};

double place(const Axis& axis, double value, double from, double to) {
  return std::lerp(from, to, std::clamp((value - axis.low) / (axis.high - axis.low), 0.0, 1.0));
}

/// Up to eight ticks, at a step of 1, 2 or 5 times a power of ten.
std::vector<double> ticks_of(const Axis& axis) {
  const double rough = (axis.high - axis.low) / 7;
  const double unit = std::pow(10.0, std::floor(std::log10(rough)));
  double step = 10 * unit;
  for (const double factor : {5, 2, 1}) step = factor * unit >= rough ? factor * unit : step;
  std::vector<double> ticks;
  for (auto tick = std::llround(std::ceil((axis.low / step) - 1e-6));
       static_cast<double>(tick) * step < axis.high + (step / 1e6); ++tick) {
    ticks.push_back(static_cast<double>(tick) * step);
  }
  return ticks;
}

}  // namespace

std::string draw(const Chart& chart, std::span<const ChartPoint> marks) {
  const double right = chart.width - kRightMargin;
  const auto x = [&](double value) { return place(chart.x, value, kLeft, right); };
  const auto y = [&](double value) { return place(chart.y, value, kBottom, kTop); };
  std::string svg =
      fmt::format(R"(<svg role="img" aria-label="{0} against {1}" width="{2}" height="345" viewBox="0 0 {2} 345">)",
                  escaped(chart.y.title), escaped(chart.x.title), chart.width);
  const auto line = [&](double x1, double y1, double x2, double y2, const char* colour) {
    svg += fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}"/>)", x1, y1, x2, y2, colour);
  };
  for (const ChartPoint& mark : marks) {
    line(x(mark.x), kTop, x(mark.x), kBottom, "#c5cad1");
    svg += svg_label(x(mark.x), kBottom + 16, "", mark.tip);
  }
  for (const double tick : marks.empty() ? ticks_of(chart.x) : std::vector<double>()) {
    line(x(tick), kTop, x(tick), kBottom, "#e3e6ea");
    svg += svg_label(x(tick), kBottom + 16, R"(text-anchor="middle")", fmt::format("{:.6g}", tick));
  }
  for (const double tick : ticks_of(chart.y)) {
    line(kLeft, y(tick), right, y(tick), "#e3e6ea");
    svg += svg_label(kLeft - 6, y(tick) + 4, R"(text-anchor="end")", fmt::format("{:.6g}", tick));
  }
  svg += svg_label((kLeft + right) / 2, kBottom + 36, R"(text-anchor="middle")", chart.x.title);
  svg += svg_label(-(kTop + kBottom) / 2, 12, R"svg(text-anchor="middle" transform="rotate(-90)")svg", chart.y.title);
  if (chart.diagonal) line(x(chart.x.low), y(chart.x.low), x(chart.x.high), y(chart.x.high), "#8a93a0");

  for (std::size_t index = 0; index < chart.series.size(); ++index) {
    const Series& series = chart.series[index];
    const char* colour = kColours.at(index);
    svg += svg_label(kLeft + (100 * static_cast<double>(index)), 18,
                     fmt::format(R"(font-weight="bold" fill="{}")", colour), series.name);
    std::string path;
    for (const ChartPoint& point : series.points) {
      path += fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
      if (point.low != point.high) line(x(point.x), y(point.low), x(point.x), y(point.high), colour);
      if (series.joined && &point != &series.points.back()) continue;
      svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}">{}</circle>)", x(point.x), y(point.y),
                         colour, element("title", point.tip));
    }
    if (series.joined)
      svg += fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"/>)", path, colour);
  }
  return svg + "</svg>\n";
}

}  // namespace plait::report
