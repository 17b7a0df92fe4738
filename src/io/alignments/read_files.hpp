#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <unordered_map>

#include "src/io/alignments/alignment_file.hpp"

namespace plait::alignments {

/// By the ID of each of a file's `read_groups`, or by an empty one if it has none.
using GroupPlatforms = std::map<std::string, Platform>;
using PlatformFinder = std::function<GroupPlatforms(const AlignmentFile&)>;

/// The BAM and CRAM files of a run, as if merged. They must have the same contigs, and samples are matched by SM.
class ReadFiles {
 public:
  /// `indexes` is empty or has one path per file. A non-empty `sample` names the sample of files without an SM, and
  /// selects that sample's reads from the others. Without `find_platforms`, all reads count as short.
  explicit ReadFiles(std::span<const std::string> paths, std::span<const std::string> indexes = {},
                     const std::string& sample = "", const HeaderCheck& check = {}, const FileScanner& scanner = {},
                     const PlatformFinder& find_platforms = {});

  [[nodiscard]] int size() const { return size_of(sources_); }
  [[nodiscard]] const AlignmentFile& file(int index) const { return *sources_[index].file; }
  /// For messages.
  [[nodiscard]] std::string name() const { return file(0).path() + (size() > 1 ? " and the other reads" : ""); }

  [[nodiscard]] std::span<const Contig> contigs() const { return file(0).contigs(); }
  /// Both are distinct and sorted.
  [[nodiscard]] std::span<const std::string> samples() const { return samples_; }
  [[nodiscard]] std::span<const LibraryName> libraries() const { return libraries_; }

  /// By library. Read groups of one SM and LB but of different platforms are separate libraries.
  [[nodiscard]] std::span<const Platform> platforms() const { return platforms_; }
  [[nodiscard]] bool is_long(int library) const { return platforms_[library] != Platform::kShort; }
  [[nodiscard]] bool has_long_reads() const { return has_long_reads_; }

  /// The sum of AlignmentFile::bytes.
  [[nodiscard]] u64 bytes(Interval interval) const;

  [[nodiscard]] bool are_local_bams() const {
    return std::ranges::all_of(sources_, [](const Source& source) { return source.file->is_local_bam(); });
  }

  [[nodiscard]] bool are_local_crams() const {
    return std::ranges::all_of(sources_, [](const Source& source) { return source.file->is_local_cram(); });
  }

  struct Origin {
    u16 sample = 0;
    u16 library = 0;
  };

  /// Whether only a read's group tells which library it is of, or that its sample was not selected.
  [[nodiscard]] bool is_mixed(int index) const {
    return file(index).libraries().size() > 1 || !groups_left_out(index).empty();
  }

  /// An unknown read group gets the first library of a single-sample file, and nothing in any other file.
  [[nodiscard]] std::optional<Origin> origin_of(int file, std::string_view read_group) const;

  /// Each file's read groups are distinct, and a file without any is one. These are their names for messages.
  [[nodiscard]] std::span<const std::string> group_names() const { return group_names_; }
  /// The index among those, or -1 for an unknown one.
  [[nodiscard]] int group_of(int file, std::string_view read_group) const;

  /// The read groups of samples that were not selected. Their reads are skipped without being counted.
  [[nodiscard]] const std::set<std::string, std::less<>>& groups_left_out(int file) const {
    return sources_[file].left_out;
  }

 private:
  struct HashOfId : std::hash<std::string_view> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
  };

  struct Source {
    std::unique_ptr<AlignmentFile> file;
    std::map<std::string, Origin, std::less<>> by_group;
    /// A file without read groups has one with an empty ID.
    std::unordered_map<std::string, int, HashOfId, std::equal_to<>> group_indices;
    std::optional<Origin> fallback;
    std::set<std::string, std::less<>> left_out;
  };

  void open(const std::string& path, const std::string& index, const std::string& sample, const HeaderCheck& check,
            const FileScanner& scanner);
  std::map<LibraryName, Platform> split_libraries(const PlatformFinder& find_platforms);
  void assign_read_groups(Source& source) const;
  void name_read_groups();
  void require_distinct_unnamed_samples() const;
  void require_same_contigs(const std::string& path, std::span<const Contig> others) const;
  [[nodiscard]] Origin origin_of(const LibraryName& name) const;

  std::vector<Source> sources_;
  std::vector<std::string> samples_;
  std::vector<LibraryName> libraries_;
  std::vector<Platform> platforms_;
  bool has_long_reads_ = false;
  std::vector<std::string> group_names_;
};

}  // namespace plait::alignments
