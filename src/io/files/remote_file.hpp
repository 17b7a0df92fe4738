#pragma once
// Files given by URL. htslib makes the connections, but waits forever if one stalls. So each request has a time limit
// here, and a failed one is retried on a new connection from the same byte, with exponential back-off.

#include <string>
#include <vector>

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

/// Throws ConnectionLost if this thread has given up on a connection since the last call. htslib reports such a failure
/// as corruption or as the end of the file, so call this before believing either.
void require_connection();

/// Copies a URL's file to `scratch` and returns the copy's path.
std::string download(const std::string& url, ScratchFolder& scratch);

/// Downloads the first of the file's `index_names` that the server has. Returns an empty path if it has none.
std::string download_index(const std::string& url, const std::vector<const char*>& endings, ScratchFolder& scratch);

}  // namespace plait::files
