/** Journal, segments, indexes, retention and compaction. */
@NullMarked
package dev.headrace.storage;

import org.jspecify.annotations.NullMarked;
