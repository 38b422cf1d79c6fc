/* How a frame of a CPU sample was running. */
#pragma once

enum frame_kind { FRAME_UNKNOWN, FRAME_INTERPRETED, FRAME_COMPILED, FRAME_INLINED, FRAME_NATIVE };
