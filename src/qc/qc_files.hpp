#pragma once
// The files of --qc. The callable bases are written as they come, and the rest at the end.

#include <deque>

#include "src/io/files/pending_file.hpp"
#include "src/io/regions/bed_writer.hpp"
#include "src/qc/segment_survey.hpp"
#include "src/qc/shard_file.hpp"

namespace plait::qc {

/// Every file that may be written for these samples.
std::vector<std::string> possible_paths(const std::string& prefix, std::span<const std::string> samples);

/// The path of each sample's callable bases.
std::vector<std::string> bed_paths(const std::string& prefix, const Results& results);

class QcFiles {
 public:
  /// For a `shard`, only the callable bases and the counts are written.
  QcFiles(std::string prefix, Results results, std::optional<Shard> shard = {});

  [[nodiscard]] const Plan& plan() const { return results_.plan; }

  /// Each sample's segments, or else its runs, must come in order.
  void add(const SegmentSurvey& survey);
  void add_run(int sample, Interval interval, std::string_view state) { beds_[sample].add(interval, state); }

  /// Logs the findings on coverage, and writes the files under their working names. `commit` then renames them.
  void close();
  void commit();

 private:
  void write(const std::string& path, std::string_view content) { files_.emplace_back(path).write(content); }

  std::string prefix_;
  Results results_;
  std::optional<Shard> shard_;
  std::deque<regions::BedWriter> beds_;
  std::deque<files::PendingFile> files_;
};

}  // namespace plait::qc
