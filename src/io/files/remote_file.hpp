#pragma once
// Files that are given by URL. htslib makes the connections, and waits for ever on one that stalls. So each step runs
// with a time limit here, and one that fails is tried again on a new connection, from the byte where it was.

#include <span>
#include <string>

#include "plait/error.hpp"
#include "src/io/files/scratch_folder.hpp"
#include "src/io/hts/handles.hpp"

namespace plait::files {

class ConnectionLost : public Error {
 public:
  explicit ConnectionLost(const Error& cause) : Error(cause) {}
};

/// Opens a path or a URL for reading. Null, with errno set, if it cannot.
hFILE* open_input(const std::string& path);

/// The same as hts_open, with ENOEXEC for an unknown format. Unlike hts_open, it does not follow the URLs in a local
/// htsget ticket.
hts::File open_to_read(const std::string& path);

/// Throws the cause if this thread has lost a connection for good since the last call. htslib takes such a failure for
/// damage or for the end of the file, so call this before believing either.
void require_connection();

/// Copies a URL's file to `scratch` and returns the copy's path.
std::string download(const std::string& url, ScratchFolder& scratch);

/// The same for the first index that the server has beside the file, with one of the `endings` after the file's name or
/// in place of its last part. Empty if there is none.
std::string download_index(const std::string& url, std::span<const char* const> endings, ScratchFolder& scratch);

}  // namespace plait::files
