#include "harness/loopback/http2.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>

#include <nghttp2/nghttp2.h>

namespace conform {
namespace {

/// nghttp2 copies the fields, and puts their names in lower case.
std::vector<nghttp2_nv> fields_of(Headers& headers) {
  std::vector<nghttp2_nv> fields;
  for (auto& [name, value] : headers) {
    fields.push_back({reinterpret_cast<std::uint8_t*>(name.data()),
                      reinterpret_cast<std::uint8_t*>(value.data()), name.size(), value.size(),
                      NGHTTP2_NV_FLAG_NONE});
  }
  return fields;
}

std::string_view text_at(const std::uint8_t* bytes, std::size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace

/// Its static functions are nghttp2's callbacks, whose last argument is the State.
struct Http2Streams::State {
  struct Stream {
    /// Until it has ended.
    std::optional<HttpRequest> request = HttpRequest{};
    std::string unsent;
    /// Set with the response's last piece, even if there are none.
    std::optional<Headers> trailers;
  };

  static State& of(void* state) { return *static_cast<State*>(state); }

  HttpRequest* request_on(int id) {
    const auto found = streams.find(id);
    return found != streams.end() && found->second.request ? &*found->second.request : nullptr;
  }

  void end_request(int id, bool whole) {
    if (HttpRequest* request = request_on(id)) {
      request->finish(whole);
      ended.emplace_back(id, std::move(*request));
      streams.at(id).request.reset();
    }
  }

  static int on_header(nghttp2_session*, const nghttp2_frame* frame, const std::uint8_t* name,
                       std::size_t name_size, const std::uint8_t* value, std::size_t value_size,
                       std::uint8_t /*flags*/, void* state) {
    if (frame->headers.cat != NGHTTP2_HCAT_REQUEST) {
      return 0;
    }
    HttpRequest& request = *of(state).streams[frame->hd.stream_id].request;
    const std::string_view key = text_at(name, name_size);
    if (key == ":method" || key == ":path") {
      (key == ":path" ? request.target : request.method) = text_at(value, value_size);
    } else if (!key.starts_with(':')) {
      request.add_header(key, text_at(value, value_size));
    }
    return 0;
  }

  static int on_data(nghttp2_session*, std::uint8_t /*flags*/, std::int32_t id,
                     const std::uint8_t* bytes, std::size_t size, void* state) {
    if (HttpRequest* request = of(state).request_on(id)) {
      request->add_to_body(text_at(bytes, size));
    }
    return 0;
  }

  static int on_frame(nghttp2_session*, const nghttp2_frame* frame, void* state) {
    if ((frame->hd.type == NGHTTP2_DATA || frame->hd.type == NGHTTP2_HEADERS) &&
        (frame->hd.flags & NGHTTP2_FLAG_END_STREAM) != 0) {
      of(state).end_request(frame->hd.stream_id, true);
    }
    return 0;
  }

  static int on_close(nghttp2_session*, std::int32_t id, std::uint32_t /*error*/, void* state) {
    of(state).end_request(id, false);
    of(state).streams.erase(id);
    return 0;
  }

  static nghttp2_ssize give_data(nghttp2_session* session, std::int32_t id, std::uint8_t* into,
                                 std::size_t room, std::uint32_t* flags, nghttp2_data_source*,
                                 void* state) {
    Stream& stream = of(state).streams[id];
    const std::size_t size = stream.unsent.copy(reinterpret_cast<char*>(into), room);
    stream.unsent.erase(0, size);
    if (stream.unsent.empty() && stream.trailers) {
      *flags |= NGHTTP2_DATA_FLAG_EOF;
      if (const auto fields = fields_of(*stream.trailers); !fields.empty()) {
        *flags |= NGHTTP2_DATA_FLAG_NO_END_STREAM;
        nghttp2_submit_trailer(session, id, fields.data(), fields.size());
      }
    } else if (size == 0) {
      return NGHTTP2_ERR_DEFERRED;
    }
    return static_cast<nghttp2_ssize>(size);
  }

  nghttp2_session* session = nullptr;
  std::map<int, Stream> streams;
  std::vector<std::pair<int, HttpRequest>> ended;
};

Http2Streams::Http2Streams() : state_(std::make_unique<State>()) {
  nghttp2_session_callbacks* callbacks = nullptr;
  if (nghttp2_session_callbacks_new(&callbacks) != 0) {
    throw std::bad_alloc();
  }
  nghttp2_session_callbacks_set_on_header_callback(callbacks, State::on_header);
  nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, State::on_data);
  nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, State::on_frame);
  nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, State::on_close);
  const int failure = nghttp2_session_server_new(&state_->session, callbacks, state_.get());
  nghttp2_session_callbacks_del(callbacks);
  if (failure != 0) {
    throw std::bad_alloc();
  }
  // With windows this wide, a client never waits for leave to send.
  constexpr std::int32_t window = 1 << 30;
  const nghttp2_settings_entry setting{NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, window};
  nghttp2_submit_settings(state_->session, NGHTTP2_FLAG_NONE, &setting, 1);
  nghttp2_session_set_local_window_size(state_->session, NGHTTP2_FLAG_NONE, 0, window);
}

Http2Streams::~Http2Streams() {
  nghttp2_session_del(state_->session);
}

void Http2Streams::read(std::string_view bytes) {
  const nghttp2_ssize used = nghttp2_session_mem_recv2(
      state_->session, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  if (used < 0) {
    throw std::runtime_error(std::string("HTTP/2: ") + nghttp2_strerror(static_cast<int>(used)));
  }
}

void Http2Streams::close() {
  for (const auto& [id, stream] : state_->streams) {
    state_->end_request(id, false);
  }
  state_->streams.clear();
}

std::vector<std::pair<int, HttpRequest>> Http2Streams::take_requests() {
  return std::exchange(state_->ended, {});
}

void Http2Streams::write(int stream, const HttpResponse& response, std::size_t piece) {
  if (!is_open(stream)) {
    return;
  }
  State::Stream& open = state_->streams.at(stream);
  open.unsent += response.pieces[piece];
  if (piece + 1 == response.pieces.size() && response.fault == Fault::none) {
    open.trailers = response.trailers;
  }
  if (piece > 0) {
    nghttp2_session_resume_data(state_->session, stream);
    return;
  }
  Headers head = headers_to_send(response);
  head.emplace(head.begin(), ":status", std::to_string(response.status));
  const std::vector<nghttp2_nv> fields = fields_of(head);
  const nghttp2_data_provider2 body{.source = {}, .read_callback = State::give_data};
  nghttp2_submit_response2(state_->session, stream, fields.data(), fields.size(), &body);
}

void Http2Streams::reset(int stream) {
  nghttp2_submit_rst_stream(state_->session, NGHTTP2_FLAG_NONE, stream, NGHTTP2_INTERNAL_ERROR);
}

bool Http2Streams::is_open(int stream) const {
  return state_->streams.contains(stream);
}

std::string Http2Streams::take_output() {
  std::string output;
  const std::uint8_t* bytes = nullptr;
  for (nghttp2_ssize size = 0; (size = nghttp2_session_mem_send2(state_->session, &bytes)) > 0;) {
    output += text_at(bytes, static_cast<std::size_t>(size));
  }
  return output;
}

}  // namespace conform
