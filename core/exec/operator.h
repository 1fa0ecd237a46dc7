#pragma once

#include <optional>

#include "core/base/future.h"
#include "core/column/batch.h"

namespace trawl {

// The parts of a pipeline. Each object belongs to one driver, and so to one thread at a time. None may block: one
// that must wait says so, and calls the waker later. Destruction releases whatever it holds.

enum class Poll : uint8_t { kReady, kBlocked, kDone };

class Source {
 public:
  virtual ~Source() = default;
  // Fills `batch` when it returns kReady. The batch may be empty.
  virtual Poll Next(Batch& batch, const Waker& waker) = 0;
};

class Operator {
 public:
  virtual ~Operator() = default;
  // Called only after `Next` has returned nothing. The batch is not empty.
  virtual void Add(Batch batch) = 0;
  // No more input will come.
  virtual void Finish() {}
  virtual std::optional<Batch> Next() = 0;
  // While it is true, `Next` is not called and no input comes.
  virtual bool MustWait(const Waker&) { return false; }

  // False once further input could not change the output.
  virtual bool WantsInput() const { return true; }
};

class Sink {
 public:
  virtual ~Sink() = default;
  // kReady if there is room for a batch; kDone if no one wants any more.
  virtual Poll HasRoom(const Waker& waker) = 0;
  virtual void Add(const Batch& batch) = 0;
  // Its driver is giving up its thread, so nothing should be held back for long.
  virtual void Pause() {}
  // Called only after the whole output. A sink destroyed without it has had part.
  virtual void Finish() = 0;
};

}  // namespace trawl
