#pragma once
#include "plait/detail/types/variant.hpp"
#include "src/options/pedigree_file.hpp"
namespace plait::joint {
struct QcSite {};
inline QcSite qc_site_of(const Variant&, const std::string&) { return {}; }
inline std::vector<std::string> qc_paths(const std::string&) { return {}; }
class QcReport {
 public:
  QcReport(const std::string&, std::span<const std::string>, const options::Pedigree&) {}
  void add(const QcSite&) {}
  void write(const std::string&) {}
  void commit() {}
};
}  // namespace plait::joint
