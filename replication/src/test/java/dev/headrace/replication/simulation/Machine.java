package dev.headrace.replication.simulation;

import dev.headrace.cluster.ClusterNode;
import dev.headrace.cluster.Endpoint;
import dev.headrace.cluster.FormatLevels;
import dev.headrace.cluster.NodeAddresses;
import dev.headrace.cluster.member.Member;
import dev.headrace.protocol.PartitionId;
import dev.headrace.storage.Log;
import dev.headrace.storage.SimulatedDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Uuid;

/** One node's machine: its disk, and the runs of the process on it. Whatever ends a run also has the next one start. */
final class Machine {
    static final Path DIRECTORY = Path.of("/records");

    final int node;
    final ClusterNode self;
    final SimulatedDisk disk;

    private final Site site;
    private final World world;
    private final Map<PartitionId, Log> logs = new HashMap<>();
    private Run run;
    private long cleanIncarnation = Member.UNCLEAN;
    private long startAtMs;
    private int downtimeAfterRunMs;
    private boolean diskFaultArmed;
    private boolean flippedBit;
    private Path flippedFile = DIRECTORY;
    private boolean everStarted;
    private boolean gone;
    private boolean recoveredSinceHarm;

    Machine(ClusterNode self, Site site) {
        this.self = self;
        this.node = self.id();
        site.network().plugIn(node, self.addresses().peer().host());
        this.site = site;
        this.world = site.world();
        this.disk = new SimulatedDisk(world.random.nextLong());
    }

    static ClusterNode founder(int node, String rack) {
        return new ClusterNode(node, 0, new Uuid(7, node), rack, addressesOn("node" + node), FormatLevels.SUPPORTED);
    }

    static NodeAddresses addressesOn(String host) {
        return NodeAddresses.of(new Endpoint(host, 1), new Endpoint(host, 2), new Endpoint(host, 3));
    }

    /** Whether it never starts again. */
    boolean isGone() {
        return gone;
    }

    void loseDisk() {
        site.network().setPowered(node, world.chance(0.5));
        leaveForGood();
        kill(0);
        logs.clear();
        site.ledgers().forEach(ledger -> ledger.copies.harm(node));
    }

    /** A run that is under way goes on for a while, since it may not know yet. */
    void depart() {
        leaveForGood();
        world.afterMs(world.spread(100, 5_000), () -> {
            if (serving() != null) {
                run.checkEmptyIfRemoved();
            }
            kill(0);
        });
    }

    private void leaveForGood() {
        gone = true;
        site.metadata().dismiss(node);
    }

    /** Null if the disk has no file of the partition. */
    String fileOf(PartitionId id) {
        try {
            return disk.list(DIRECTORY.resolve("segments")).stream()
                    .filter(name -> name.contains(id.topicId().toString()))
                    .findFirst()
                    .orElse(null);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Null while the process is not running. */
    Run run() {
        return run;
    }

    /** Null unless clients can connect. */
    Run serving() {
        return run != null && run.isServing() ? run : null;
    }

    boolean isServingAs(long incarnation) {
        return serving() != null && run.incarnation() == incarnation;
    }

    /** The log as the last run that opened it has it, or had it at its end. */
    Log log(PartitionId id) {
        return logs.get(id);
    }

    void opened(PartitionId id, Log log) {
        logs.put(id, log);
        recoveredSinceHarm = true;
    }

    void deleted(PartitionId id) {
        logs.remove(id);
        site.ledgers().forEach(Ledger::checkCandidates);
    }

    boolean hasRecoveredSinceHarm() {
        return recoveredSinceHarm;
    }

    boolean hasFlippedBit() {
        return flippedBit;
    }

    /** Recovery reads no older batches, so such a log may not know of its damage, or may have forgotten it. */
    boolean hasFlippedBitInSegmentOf(PartitionId id) {
        String name = flippedFile.getFileName().toString();
        try {
            return name.startsWith(id + ".") && name.endsWith(".log") && (disk.isDown() || disk.exists(flippedFile));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void startAfter(long delayMs) {
        startAtMs = Math.max(startAtMs, world.nowMs() + delayMs);
        world.afterMs(delayMs, () -> {
            if (run == null && !gone && world.nowMs() >= startAtMs) {
                start();
            }
        });
    }

    private void start() {
        world.note("node %d starts", node);
        site.network().setPowered(node, true);
        disk.restart();
        everStarted = true;
        diskFaultArmed = false;
        try {
            run = new Run(this, site, cleanIncarnation);
        } catch (IOException e) {
            world.failBecause(e, "Node " + node + " refuses to start: " + e.getMessage());
        }
    }

    void kill(int downtimeMs) {
        if (run != null) {
            world.note("node %d ends", node);
            disk.kill();
            run.end();
            run = null;
            if (flippedBit) {
                // Recovery may now find what the flipped bit has done.
                recoveredSinceHarm = false;
                site.ledgers().forEach(ledger -> ledger.copies.harm(node));
            }
        }
        startAfter(downtimeMs);
    }

    void killWithinDiskOperation(int downtimeMs) {
        downtimeAfterRunMs = downtimeMs;
        disk.killAtChange(world.spread(1, 20));
    }

    void endIfDiskIsDown() {
        if (disk.isDown()) {
            kill(downtimeAfterRunMs);
        }
    }

    void losePower(int downtimeMs) {
        world.note("node %d loses power", node);
        site.network().setPowered(node, false);
        disk.cutPower();
        recoveredSinceHarm = false;
        site.ledgers().forEach(ledger -> ledger.copies.lostPower(node));
        kill(downtimeMs);
    }

    void stopInOrder(int downtimeMs) {
        if (run != null) {
            downtimeAfterRunMs = downtimeMs;
            run.stopInOrder();
        }
    }

    /** {@code incarnation} is {@link Member#UNCLEAN} if the run leaves no note of a clean stop. */
    void stopped(long incarnation) {
        cleanIncarnation = incarnation == Member.UNCLEAN ? cleanIncarnation : incarnation;
        kill(downtimeAfterRunMs);
    }

    void failNextSyncOrWrite() {
        diskFaultArmed = true;
        String part = world.pick(List.of("journal", "checkpoint", "segments", ""));
        if (world.chance(0.7)) {
            disk.failNextSync(path -> path.toString().contains(part));
        } else {
            disk.failNextWrite(path -> path.toString().contains(part));
        }
    }

    void disarm() {
        disk.killAtChange(Integer.MAX_VALUE);
        disk.failNextSync(path -> false);
        disk.failNextWrite(path -> false);
    }

    /** An operator restarts a node whose storage has failed. */
    void storageFailed(Run failed, String reason) {
        if (!diskFaultArmed && !disk.isDown()) {
            world.fail("The storage of node %d failed by itself: %s", node, reason);
        }
        world.afterMs(world.spread(100, 5_000), () -> {
            if (failed.equals(run)) {
                stopInOrder(world.spread(10, 1_000));
            }
        });
    }

    /** After a power loss this looks like a write that was never finished, so the node cannot know what it has lost. */
    void flipBitInLastSync() {
        Path journal = DIRECTORY.resolve("journal");
        try {
            disk.flipBit(journal, disk.lastWritePosition(journal) + world.random.nextInt(128), world.random.nextInt(8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        noteFlippedBit();
    }

    private void noteFlippedBit() {
        flippedBit = true;
        site.ledgers().forEach(ledger -> ledger.copies.harm(node));
    }

    /** Returns false if the disk holds nothing that could be hit right now. */
    boolean flipBit() {
        if (disk.isDown() || !everStarted) {
            return false;
        }
        try {
            List<Path> files = new ArrayList<>(List.of(DIRECTORY.resolve("journal"), DIRECTORY.resolve("checkpoint")));
            Path segments = DIRECTORY.resolve("segments");
            disk.list(segments).forEach(name -> files.add(segments.resolve(name)));
            Path file = world.chance(0.15) ? files.get(0) : world.pick(files);
            byte[] bytes = disk.readAll(file);
            if (bytes.length == 0) {
                return false;
            }
            int position = world.random.nextInt(bytes.length);
            // Most of a journal is padding.
            for (int tries = 0; tries < 50 && bytes[position] == 0 && file.equals(files.get(0)); tries++) {
                position = world.random.nextInt(bytes.length);
            }
            world.note("node %d has a bit flipped in %s at %d", node, file, position);
            disk.flipBit(file, position, world.random.nextInt(8));
            flippedFile = file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        noteFlippedBit();
        return true;
    }
}
