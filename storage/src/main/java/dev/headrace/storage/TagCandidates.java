package dev.headrace.storage;

import io.netty.buffer.ByteBuf;
import java.util.List;

/**
 * What the tag index leaves of a stretch of a log: every record that has a wanted tag, and some that do not.
 *
 * @param batches valid batches that may lack some of their records, on the heap and with nothing to release
 * @param aborted as {@link LogSlice#aborted}
 * @param endOffset where the stretch ends, which is past where it began
 * @param readBytes what was read to find them, the index included
 */
public record TagCandidates(ByteBuf batches, List<AbortedTransaction> aborted, long endOffset, long readBytes) {}
