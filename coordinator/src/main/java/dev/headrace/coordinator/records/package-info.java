/** What the offsets topic holds, and its format on disk. */
@NullMarked
package dev.headrace.coordinator.records;

import org.jspecify.annotations.NullMarked;
