#include "tests/support/repeat_sites.hpp"

#include <algorithm>
#include <string>

namespace plait::test {

int RepeatSite::kind() const {
  const auto from = [&](int length) { return static_cast<int>(range.length() >= length); };
  return period == 1 ? from(4) + from(7) + from(12) : 4 + from(16);
}

std::vector<RepeatSite> repeat_sites(std::string_view bases) {
  std::string left(bases);  // a base that a site has taken becomes N
  std::vector<RepeatSite> sites;
  const auto take = [&](int period, int shortest) {
    for (int begin = 0; begin + shortest <= size_of(left); ++begin) {
      int end = begin + period;
      while (end < size_of(left) && left[end] != 'N' && left[end] == left[end - period]) ++end;
      if (end - begin < shortest) continue;
      sites.push_back({{begin, end}, period});
      std::fill(left.begin() + begin, left.begin() + end, 'N');
    }
  };
  // Long homopolymers go first, so that they stay whole. Short ones may be part of a longer unit, so they go last.
  take(1, 6);
  for (int period = 2; period <= kLongestUnit; ++period) take(period, std::max(8, 3 * period));
  take(1, 2);
  std::ranges::sort(sites, {}, [](const RepeatSite& site) { return site.range.begin; });
  return sites;
}

}  // namespace plait::test
