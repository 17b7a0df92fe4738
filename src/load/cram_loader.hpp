#pragma once

#include <map>

#include "callers/cram/request_builder.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::load {

/// Loads a tile's CRAM slices, still compressed, for a device that decodes them itself. It takes the slices that htslib
/// would, and verifies their checksums and that of their reference. Each thread has its own.
class CramLoader {
 public:
  /// `load` needs all files to be local CRAM 3 files.
  CramLoader(const alignments::ReadFiles& files, fasta::Reference& reference);

  /// `filtering` has the tile's segments, read groups and filter. Returns nothing if the headers show that the tile is
  /// one for htslib. The request is valid until the next call.
  std::optional<cram::CramRequest> load(const bam::BamRequest& filtering);

 private:
  /// The records that are wanted from one file.
  struct Query {
    int file;
    Interval interval;
    Extent groups;
  };

  void add_run(const Query& query);
  /// Returns false once a slice lies past the query.
  bool add_container(const Query& query, u64 body, const cram::ContainerHeader& container);
  std::string reference_of(const cram::StoredSlice& slice, bool is_used);
  std::span<const u8> read(int file, u64 from, u64 count);

  const alignments::ReadFiles* files_;
  fasta::Reference* reference_;
  bool signs_by_ends_;
  cram::RequestBuilder builder_;
  /// By file and offset, so that the segments over one slice share its decoding.
  std::map<std::pair<int, u64>, u32> slices_;
  u64 reference_bases_ = 0;
  Buffer<u8> bytes_;
};

}  // namespace plait::load
