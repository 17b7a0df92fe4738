#pragma once
// Opens and checks a gVCF. No file stays open afterwards, so a cohort may have more files than a process may hold.

#include <functional>
#include <mutex>

#include "plait/detail/types/contig.hpp"
#include "src/io/files/scratch_folder.hpp"
#include "src/io/gvcf_input/gvcf_list.hpp"
#include "src/io/vcf/tabix_lookup.hpp"

namespace plait::gvcf_input {

struct GvcfFile {
  std::string path;       ///< as it was given
  std::string bgzf_path;  ///< the same file if it is local, bgzipped and indexed, and otherwise a copy that is
  std::vector<std::string> samples;
  bool has_own_calls = false;  ///< see SampleGvcf
};

using ForEachFile = std::function<void(int count, const std::function<void(int)>& work)>;

/// The files of a cohort, and the temporary copies of those that could not be read in place.
class GvcfFiles {
 public:
  /// Throws if one is no gVCF, is cut short or unsorted, or has a stale index.
  GvcfFiles(std::span<const ListedGvcf> listed, const ForEachFile& for_each);

  [[nodiscard]] std::span<const GvcfFile> files() const { return files_; }
  /// Those of all headers, in their order in the file of the first sample by name. Throws if two differ in length.
  [[nodiscard]] std::vector<Contig> contigs() const;
  /// Throws if a header gives one of these contigs another length. `source` names where they are from.
  void require_same_lengths(std::span<const Contig> contigs, const std::string& source) const;

  /// An index takes megabytes, so each is loaded only for its call of `visit`, which may be on any thread.
  void each_index(const ForEachFile& for_each,
                  const std::function<void(int file, const vcf::TabixLookup&)>& visit) const;

 private:
  /// The contigs of a header, and the file that has them whose sample sorts first.
  struct Dictionary {
    std::vector<Contig> contigs;
    int file = 0;
  };

  void open(const ListedGvcf& listed, int index);
  void note_contigs(std::vector<Contig> contigs, int file);

  std::vector<GvcfFile> files_;
  std::vector<std::string> indexes_;
  std::vector<Dictionary> dictionaries_;  ///< the distinct ones
  files::ScratchFolder scratch_;
  std::mutex mutex_;
};

}  // namespace plait::gvcf_input
