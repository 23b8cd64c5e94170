package dev.headrace.bench.rig;

import dev.headrace.bench.report.Table;
import dev.headrace.systemtests.harness.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** What the brokers' disk and the loopback carry with no broker in the way. */
public record MachineLimits(double diskMbPerSecond, double loopbackMbPerSecond) {
    private static final int BLOCK_BYTES = 4096;
    private static final int DISK_WRITE_BYTES = 8 << 20;
    private static final int SOCKET_WRITE_BYTES = 256 << 10;

    /** Each has the time and the bytes of a producer's run. */
    public static MachineLimits measure(Scale scale) {
        try {
            return new MachineLimits(disk(scale).mbPerSecond(), loopback(scale).mbPerSecond());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Transfer disk(Scale scale) throws IOException {
        ByteBuffer data = noise(DISK_WRITE_BYTES);
        try (var scratch = new Scratch("disk-limit");
                FileChannel file = openDirect(Files.createFile(scratch.path().resolve("file")))) {
            return repeat(scale, () -> {
                int written = file.write(data.clear());
                file.force(false);
                return written;
            });
        }
    }

    private static FileChannel openDirect(Path file) throws IOException {
        try {
            if (BLOCK_BYTES % Files.getFileStore(file).getBlockSize() == 0) {
                // By name, since the compiler may warn of a class in jdk.unsupported.
                var direct = (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                        .getField("DIRECT")
                        .get(null);
                return FileChannel.open(file, StandardOpenOption.WRITE, direct);
            }
        } catch (IOException | UnsupportedOperationException | ReflectiveOperationException e) {
            System.err.println("The disk is measured through the page cache, as it has no direct I/O: " + e);
        }
        return FileChannel.open(file, StandardOpenOption.WRITE);
    }

    private static Transfer loopback(Scale scale) throws IOException {
        ByteBuffer data = noise(SOCKET_WRITE_BYTES);
        try (var listener =
                        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                var out = SocketChannel.open(listener.getLocalAddress());
                var in = listener.accept()) {
            var received = CompletableFuture.supplyAsync(() -> drain(in), task -> new Thread(task, "drain").start());
            long startNanos = System.nanoTime();
            Transfer sent = repeat(scale, () -> out.write(data.clear()));
            out.shutdownOutput();
            if (received.join() != sent.bytes()) {
                throw new IllegalStateException("Sent " + sent.bytes() + " bytes and received " + received.join());
            }
            return new Transfer(sent.bytes(), System.nanoTime() - startNanos);
        }
    }

    private static long drain(SocketChannel in) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(SOCKET_WRITE_BYTES);
        long bytes = 0;
        try {
            for (int read = 0; read >= 0; read = in.read(buffer.clear())) {
                bytes += read;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes;
    }

    private interface Write {
        /** Returns the bytes written. */
        int run() throws IOException;
    }

    private static Transfer repeat(Scale scale, Write write) throws IOException {
        long limitNanos = scale.produceTime().toNanos();
        long bytes = 0;
        long startNanos = System.nanoTime();
        do {
            bytes += write.run();
        } while (bytes < scale.maxTopicBytes() && System.nanoTime() - startNanos < limitNanos);
        return new Transfer(bytes, System.nanoTime() - startNanos);
    }

    /** Aligned for direct I/O, and not zeros, which a virtual disk may skip. */
    private static ByteBuffer noise(int sizeBytes) {
        byte[] bytes = new byte[sizeBytes];
        new Random(1).nextBytes(bytes);
        return ByteBuffer.allocateDirect(sizeBytes + 2 * BLOCK_BYTES)
                .alignedSlice(BLOCK_BYTES)
                .slice(0, sizeBytes)
                .put(bytes);
    }

    @Override
    public String toString() {
        return "disk " + Table.number(diskMbPerSecond) + " MB/s, loopback " + Table.number(loopbackMbPerSecond)
                + " MB/s";
    }
}
