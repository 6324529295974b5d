// What the Rust side calls during a run. Programs use fanlight.hpp.
#pragma once

#include "rust/cxx.h"

namespace fanlight::bridge {

struct Results;

// Each call returns whether the run should go on.
class Observer {
 public:
  virtual bool progress(float fraction) noexcept = 0;
  virtual bool update(rust::Box<Results> results) noexcept = 0;
  // The error that follows is a cancellation.
  virtual void cancelled() noexcept = 0;

 protected:
  ~Observer() = default;
};

}  // namespace fanlight::bridge
