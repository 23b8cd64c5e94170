package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.Text;
import dev.headrace.server.api.Permission;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;

/** Serves the console's files. They hold nothing of the cluster, so they need no login. Any thread may call it. */
final class Console {
    /** With Trusted Types and no policy, a browser refuses to turn any string into markup or script. */
    static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types 'none'";

    private static final String FOLDER = "/dev/headrace/console/";
    private static final Pattern FILE = Pattern.compile("[a-z]+/[a-z-]+\\.(js|css|svg)");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private final Executor worker;
    private final Map<String, Reply> loaded = new ConcurrentHashMap<>();

    /** Files are read on the worker. */
    Console(Executor worker) {
        this.worker = worker;
    }

    List<Route> routes() {
        return List.of(
                Route.get("/", Permission.ANYONE, "The console", request -> serve("index.html")),
                Route.get("/console/{folder}/{file}", Permission.ANYONE, "Its scripts and styles", request -> {
                    String name = request.argument("folder") + "/" + request.argument("file");
                    if (!FILE.matcher(name).matches()) {
                        throw missing(name);
                    }
                    return serve(name);
                }));
    }

    private CompletableFuture<Reply> serve(String name) {
        return CompletableFuture.supplyAsync(() -> loaded.computeIfAbsent(name, Console::load), worker);
    }

    private static Reply load(String name) {
        try (InputStream file = Console.class.getResourceAsStream(FOLDER + name)) {
            if (file == null) {
                throw missing(name);
            }
            String type = TYPES.get(name.substring(name.lastIndexOf('.') + 1));
            return Reply.ok(type + "; charset=utf-8", new String(file.readAllBytes(), UTF_8))
                    .withHeader("content-security-policy", POLICY)
                    .withHeader("referrer-policy", "same-origin");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Problem missing(String name) {
        return new Problem(
                HttpResponseStatus.NOT_FOUND,
                "NOT_FOUND",
                "The console has no file " + Text.quote(name) + ". Reload its page.");
    }
}
