#pragma once
// What only this folder's sources share.

#include "src/io/alignments/alignment_file.hpp"
#include "src/io/files/remote_file.hpp"

namespace plait::alignments {

struct AlignmentFile::Handles {
  /// Opens a BAM, CRAM or SAM file. `name` is for messages.
  Handles(const std::string& path, const std::string& name);

  [[nodiscard]] htsExactFormat format() const { return hts_get_format(file.get())->format; }
  [[nodiscard]] bool is_cram() const { return format() == ::cram; }

  hts::File file;
  hts::SamHeader header;
  hts::Index index;  ///< a BAM's serves every handle on the file, a CRAM's only this one
};

/// The contigs of a header. Throws if there are none, or if one is too long.
std::vector<Contig> contigs_of(const sam_hdr_t* header, const std::string& name);

/// Copies a pipe to a temporary file, and returns its path. `check` is called as soon as the header has arrived.
std::string save_pipe(const std::string& path, files::ScratchFolder& scratch, const HeaderCheck& check);

/// Converts a SAM file to a temporary BAM file, and returns its path. `name` is for messages.
std::string sam_to_bam(const std::string& path, const std::string& name, files::ScratchFolder& scratch);

}  // namespace plait::alignments
