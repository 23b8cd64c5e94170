package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.records.RecordCursor;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link TagFile} beside each segment of the topics that want one. A segment's bytes never change, so truncation,
 * compaction and moves need no care: they end segments or make new ones. Only the cleaner's thread writes the files, a
 * block at a time and in turns with compaction. A failure here never stops the store, since readers can do without.
 */
final class TagIndexer implements TagIndex {
    /** How much of a segment a block covers, and so how much of a growing one is left to ordinary reads. */
    static final int BLOCK_BYTES = 1 << 20;

    private static final long PAUSE_AFTER_FAILURE_MS = 60_000;
    private static final Logger LOG = LoggerFactory.getLogger(TagIndexer.class);

    private record Work(StoredLog log, Segment segment) {}

    private final Engine engine;
    private final OpenFiles openFiles;
    private final Wakeup nextStep;
    private final Map<Long, TagFile> bySegment = new ConcurrentHashMap<>();

    /** Replaced at each tick. */
    private final Queue<Work> due = new ArrayDeque<>();

    private volatile @Nullable Map<Uuid, TagHeaders> wanted;
    private volatile long backlogBytes;

    /** The topics that may have files, or null before the directory has been looked at. */
    private @Nullable Set<Uuid> withFiles;

    private long pausedUntilMs = Long.MIN_VALUE;

    TagIndexer(Engine engine, OpenFiles openFiles) {
        this.engine = engine;
        this.openFiles = openFiles;
        this.nextStep = new Wakeup(engine.threads.cleaner(), () -> attempt(this::step));
    }

    @Override
    public void indexOnly(Map<Uuid, Set<String>> headersByTopic) {
        var headers = new HashMap<Uuid, TagHeaders>();
        headersByTopic.forEach((topic, names) -> headers.put(topic, TagHeaders.of(names)));
        wanted = Map.copyOf(headers);
    }

    @Override
    public long backlogBytes() {
        return backlogBytes;
    }

    private @Nullable TagHeaders headersOf(PartitionId log) {
        Map<Uuid, TagHeaders> topics = wanted;
        return topics == null ? null : topics.get(log.topicId());
    }

    @Override
    public @Nullable TagCandidates read(PartitionId id, TagQuery query, ReadRange range) throws IOException {
        TagHeaders headers = headersOf(id);
        StoredLog log = engine.logs.get(id);
        if (headers == null || log == null || !headers.names().contains(query.header())) {
            return null;
        }
        return log.reading(() -> Optional.ofNullable(read(log, headers, query, range)))
                .orElse(null);
    }

    private @Nullable TagCandidates read(StoredLog log, TagHeaders headers, TagQuery query, ReadRange range)
            throws IOException {
        Segment segment = log.segmentAt(range.offset());
        TagFile index = segment == null ? null : bySegment.get(segment.id());
        if (index == null || !index.suits(headers) || !index.reachesPast(range.offset())) {
            return null;
        }
        TagCandidates found = lookUp(index, headers, query, range);
        if (found == null || !range.listsAborted() || !found.batches().isReadable()) {
            return found;
        }
        List<AbortedTransaction> aborted =
                log.transactions().abortedIn(index.segment(), range.offset(), found.endOffset());
        return new TagCandidates(found.batches(), aborted, found.endOffset(), found.readBytes());
    }

    private @Nullable TagCandidates lookUp(TagFile index, TagHeaders headers, TagQuery query, ReadRange range)
            throws IOException {
        Segment segment = index.segment();
        TagFile.Block block;
        try (var file = openFiles.lease(path(segment), Disk.Access.WRITE)) {
            block = index.blockAt(file.file(), range.offset());
        } catch (IOException e) {
            LOG.debug("Could not read {}", path(segment), e);
            block = null;
        }
        if (block == null) {
            if (bySegment.replace(segment.id(), index, TagFile.empty(segment, headers)) && !segment.isRetired()) {
                LOG.info("The tag index {} is missing or damaged, and is built again", path(segment));
            }
            return null;
        }
        try (var batches = engine.files.lease(segment)) {
            return new TagLookup(query, batches.file(), block.body())
                    .run(block.from(), segment.end().position(), range);
        }
    }

    /** Runs on the cleaner's thread. */
    void tick() {
        Map<Uuid, TagHeaders> topics = wanted;
        if (topics != null) {
            attempt(() -> {
                dropUnwanted(topics.keySet());
                plan(topics);
            });
        }
    }

    private void attempt(Health.Task task) {
        if (engine.refusal() != null || engine.clock.monotonicMs() < pausedUntilMs) {
            return;
        }
        try {
            task.run();
        } catch (IOException | RuntimeException e) {
            LOG.warn("Could not index tags; tag views are slower until that works, which is tried each minute", e);
            pausedUntilMs = engine.clock.monotonicMs() + PAUSE_AFTER_FAILURE_MS;
        }
    }

    private void dropUnwanted(Set<Uuid> topics) throws IOException {
        bySegment.values().removeIf(index -> {
            Segment segment = index.segment();
            return segment.isRetired()
                    || !topics.contains(segment.header().log().topicId());
        });
        if (withFiles == null || !topics.containsAll(withFiles)) {
            for (String fileName : engine.disk.list(engine.layout.segments())) {
                Layout.Name name = fileName.endsWith(Layout.TAGS_SUFFIX) ? Layout.parse(fileName) : null;
                if (name != null && !topics.contains(name.log().topicId())) {
                    openFiles.delete(engine.layout.segments().resolve(fileName));
                }
            }
        }
        withFiles = topics;
    }

    private void plan(Map<Uuid, TagHeaders> topics) {
        due.clear();
        long backlog = 0;
        for (StoredLog log : topics.isEmpty() ? Set.<StoredLog>of() : engine.logs.values()) {
            TagHeaders headers = topics.get(log.id().topicId());
            if (headers == null || log.damage() != null) {
                continue;
            }
            for (Segment segment : log.view().segments()) {
                TagFile index = bySegment.get(segment.id());
                long waiting =
                        waitingBytes(segment, index != null && index.suits(headers) ? index.end() : segment.start());
                if (waiting > 0) {
                    backlog += waiting;
                    due.add(new Work(log, segment));
                }
            }
        }
        backlogBytes = backlog;
        if (!due.isEmpty()) {
            nextStep.request();
        }
    }

    /** Zero while there is too little for a block. */
    private static long waitingBytes(Segment segment, Mark indexed) {
        long rest = segment.end().position() - indexed.position();
        return rest >= BLOCK_BYTES || segment.isSealed() ? rest : 0;
    }

    private void step() throws IOException {
        Work work = due.peek();
        if (work == null) {
            return;
        }
        try {
            if (!work.log().reading(() -> advance(work.segment()))) {
                due.remove();
            }
        } catch (CorruptSegmentException logHasStopped) {
            due.remove();
        }
        nextStep.request();
    }

    /** Returns whether there may be more to do for the segment. */
    private boolean advance(Segment segment) throws IOException {
        TagHeaders headers = headersOf(segment.header().log());
        if (headers == null || segment.isRetired()) {
            return false;
        }
        TagFile index = bySegment.get(segment.id());
        if (index == null || !index.suits(headers)) {
            bySegment.put(segment.id(), index == null ? stored(segment, headers) : TagFile.empty(segment, headers));
            return true;
        }
        if (waitingBytes(segment, index.end()) <= 0 || engine.space.space().nearlyFull()) {
            return false;
        }
        // A reader that has found damage meanwhile has the last word.
        bySegment.replace(segment.id(), index, extend(index, headers));
        return true;
    }

    /** What an earlier run left, if the segment is still what that saw; a power cut may have taken its end. */
    private TagFile stored(Segment segment, TagHeaders headers) throws IOException {
        TagFile index;
        try (var file = openFiles.lease(path(segment), Disk.Access.WRITE)) {
            index = TagFile.open(file.file(), segment, headers);
        } catch (NoSuchFileException neverBuilt) {
            index = null;
        }
        return index != null && hasMark(segment, index.end()) ? index : TagFile.empty(segment, headers);
    }

    private boolean hasMark(Segment segment, Mark mark) throws IOException {
        if (mark.position() >= segment.end().position()) {
            return mark.equals(segment.end());
        }
        Mark from = engine.files
                .floor(segment, known -> known.position() <= mark.position())
                .mark();
        try (var cursor = SegmentCursor.at(engine.files, segment, from)) {
            BatchScanner scanner = cursor.scanner();
            scanner.expectBytes(0);
            while (scanner.after().position() < mark.position() && scanner.next() != null) {
                // Each step adds a header to the digest.
            }
            return scanner.after().equals(mark);
        }
    }

    private TagFile extend(TagFile index, TagHeaders headers) throws IOException {
        Segment segment = index.segment();
        var block = new TagBlock(headers, index.end().offset());
        Mark to;
        try (var cursor = SegmentCursor.at(engine.files, segment, index.end());
                var records = new RecordCursor()) {
            BatchScanner scanner = cursor.scanner();
            BatchHeader batch;
            while (scanner.after().position() - index.end().position() < BLOCK_BYTES
                    && (batch = scanner.next()) != null) {
                block.add(Unpooled.wrappedBuffer(scanner.records(batch).buffer()), records);
            }
            to = scanner.after();
            cursor.confirm();
        }
        TagFile longer;
        try (var file = openFiles.lease(path(segment), Disk.Access.CREATE)) {
            longer = index.append(file.file(), block.encoded(), to);
        }
        if (segment.isRetired()) {
            // Its files may have been deleted before this one was created.
            openFiles.delete(path(segment));
        }
        return longer;
    }

    private Path path(Segment segment) {
        return engine.layout.tags(segment.header().log(), segment.id());
    }
}
