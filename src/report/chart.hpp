#pragma once

#include <string>
#include <vector>

namespace plait::report {

struct ChartPoint {
  double x = 0;
  double y = 0;
  std::string tip;
  /// An error bar, if they differ.
  double low = 0;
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
};

/// An `<svg>` element. What lies beyond an axis is drawn at its end.
std::string draw(const Chart& chart);

}  // namespace plait::report
