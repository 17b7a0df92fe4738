#pragma once

#include <span>
#include <string>
#include <vector>

namespace plait::report {

struct ChartPoint {
  double x = 0;
  double y = 0;
  std::string tip;
  double low = 0;  ///< with `high`, the ends of an error bar; none is drawn if they are equal
  double high = 0;
};

struct Series {
  std::string name;
  std::vector<ChartPoint> points;
  bool joined = true;  ///< a line, with a dot at its end; or else dots
};

struct Axis {
  std::string title;
  double low = 0;
  double high = 1;
};

struct Chart {
  Axis x;
  Axis y;
  std::vector<Series> series;  ///< at most four
  bool diagonal = false;       ///< draws y = x
  int width = 500;             ///< in pixels
};

/// Returns an `<svg>` element. Values outside an axis's range are clamped to it. `marks` are labelled places along x,
/// which replace its ticks.
std::string draw(const Chart& chart, std::span<const ChartPoint> marks = {});

}  // namespace plait::report
