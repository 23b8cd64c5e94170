package dev.headrace.storage;

import io.netty.buffer.ByteBuf;

/**
 * What the tag index leaves of a stretch of a log: every record that has a wanted tag, and some that do not.
 *
 * @param batches valid batches that may lack some of their records, on the heap and with nothing to release
 * @param endOffset where the stretch ends, which is past where it began
 * @param readBytes what was read to find them, the index included
 */
public record TagCandidates(ByteBuf batches, long endOffset, long readBytes) {}
