#include "core/values/CallResult.h"

using namespace mlir;

namespace pipeline_run {
namespace {

/// All of a result that has a fixed size.
struct Header {
  CallResult::Status status;
  LocationAttr location;
  HeapUse heap;
  uint64_t work;
};

template <typename T>
void sendAll(const Channel &channel, ArrayRef<T> items) {
  channel.send(
      {reinterpret_cast<const char *>(items.data()), items.size() * sizeof(T)});
}

/// Reads back, in order, what `sendAll` sent.
class Inbox {
public:
  explicit Inbox(ArrayRef<std::string> messages) : messages(messages) {}

  const std::string &takeText() { return messages.consume_front(); }

  template <typename T>
  std::vector<T> take() {
    const std::string &message = takeText();
    std::vector<T> items(message.size() / sizeof(T));
    llvm::copy(message, reinterpret_cast<char *>(items.data()));
    return items;
  }

  bool isEmpty() const { return messages.empty(); }

private:
  ArrayRef<std::string> messages;
};

} // namespace

std::string CallResult::describeProblem(StringRef function) const {
  if (wasGivenUp())
    return "the interpreter " + problem;
  return "@" + function.str() +
         (status == Status::Undefined ? " has undefined behaviour: " : " ") +
         problem;
}

void CallResult::findWrittenArguments(ArrayRef<Array> given) {
  for (auto [position, now, before] : llvm::enumerate(arguments, given))
    if (now.bytes != before.bytes)
      writtenPositions.push_back(position);
}

void sendCall(const CallResult &call, const Channel &channel) {
  sendAll<Header>(channel,
                  Header{call.status, call.location, call.heap, call.work});
  channel.send(call.problem);
  sendAll<double>(channel, call.timesMs);
  sendAll<unsigned>(channel, call.writtenPositions);
  for (unsigned position : call.writtenPositions)
    sendAll<char>(channel, call.arguments[position].bytes);
  // Only a call that returned has results, and only the others have notes.
  for (const Array &result : call.results) {
    sendAll<Type>(channel, result.elementType);
    sendAll<int64_t>(channel, result.shape);
    sendAll<char>(channel, result.bytes);
  }
  for (const CallResult::Note &note : call.notes) {
    sendAll<LocationAttr>(channel, LocationAttr(note.location));
    channel.send(note.text);
  }
}

CallResult receiveCall(ChildResult child, ArrayRef<Array> given) {
  CallResult call{CallResult::Status::Crashed, child.accident};
  call.output = std::move(child.output);
  if (!child.accident.empty())
    return call;

  Inbox inbox(child.messages);
  Header header = inbox.take<Header>().front();
  call.status = header.status;
  call.location = header.location;
  call.heap = header.heap;
  call.work = header.work;
  call.problem = inbox.takeText();
  call.timesMs = inbox.take<double>();
  call.arguments = given;
  for (unsigned position : inbox.take<unsigned>()) {
    call.writtenPositions.push_back(position);
    call.arguments[position].bytes = inbox.take<char>();
  }
  while (call.hasReturned() && !inbox.isEmpty()) {
    Type elementType = inbox.take<Type>().front();
    call.results.emplace_back(elementType, inbox.take<int64_t>());
    call.results.back().bytes = inbox.take<char>();
  }
  while (!inbox.isEmpty())
    call.notes.push_back(
        {inbox.take<LocationAttr>().front(), inbox.takeText()});
  return call;
}

} // namespace pipeline_run
