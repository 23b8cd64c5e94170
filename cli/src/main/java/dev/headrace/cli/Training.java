package dev.headrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.headrace.cli.terminal.StopRequest;
import dev.headrace.cli.terminal.Terminal;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The short life of a node, from which {@code ./headrace} learns which classes to archive. Its argument is a scratch
 * data directory. It listens on free loopback ports, and ignores the user's environment.
 */
public final class Training {
    private static final int MAX_SECONDS = 120;
    private static final Pattern READY = Pattern.compile("connect to 127\\.0\\.0\\.1:(\\d+)");

    private Training() {}

    public static void main(String[] arguments) {
        CompletableFuture.delayedExecutor(MAX_SECONDS, SECONDS, Runnable::run)
                .execute(() -> Runtime.getRuntime().halt(1));
        Main.prepareJvm();
        int exitCode = 1;
        try {
            // The second start loads what recovery needs, which is what nearly every real start does.
            live(arguments[0]);
            live(arguments[0]);
            exitCode = 0;
        } catch (IOException | RuntimeException e) {
            System.err.println("The training run failed: " + e);
        }
        System.exit(exitCode);
    }

    private static void live(String dataDir) throws IOException {
        StopRequest stop = StopRequest.manual();
        Pipe output = Pipe.open();
        CompletableFuture<Integer> node = CompletableFuture.supplyAsync(
                () -> {
                    try (OutputStream out = Channels.newOutputStream(output.sink())) {
                        return Main.run(
                                terminal(InputStream.nullInputStream(), out, stop),
                                "start",
                                "--port",
                                "0",
                                "--data-dir",
                                dataDir);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                task -> new Thread(task, "training-node").start());
        try (var lines = new BufferedReader(new InputStreamReader(Channels.newInputStream(output.source()), UTF_8))) {
            Matcher ready = READY.matcher(String.valueOf(lines.readLine()));
            if (!ready.find()) {
                throw new IOException("the node did not start");
            }
            serve(Integer.parseInt(ready.group(1)));
        } finally {
            stop.request();
            node.join();
        }
    }

    private static void serve(int port) throws IOException {
        for (String command : new String[] {
            "topic create t --partitions 2 --if-not-exists",
            "topic produce t",
            "topic consume t --group g",
            "topic describe t --json",
            "group list"
        }) {
            var in = new ByteArrayInputStream("record\n".getBytes(UTF_8));
            String[] arguments = (command + " --timeout 30 --server 127.0.0.1:" + port).split(" ", -1);
            if (Main.run(terminal(in, OutputStream.nullOutputStream(), StopRequest.manual()), arguments) != 0) {
                throw new IOException(command + " failed");
            }
        }
        try (var socket = new Socket(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port)) {
            socket.getOutputStream().write("GET /readyz HTTP/1.0\r\n\r\n".getBytes(UTF_8));
            socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        }
    }

    private static Terminal terminal(InputStream in, OutputStream out, StopRequest stop) {
        return new Terminal(in, out, System.err, Map.of(), () -> false, stop);
    }
}
