package dev.headrace.server.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.cluster.ClusterImage;
import dev.headrace.protocol.FakeScheduler;
import dev.headrace.protocol.fuzz.FuzzTarget;
import dev.headrace.protocol.fuzz.TrackedBuffers;
import dev.headrace.server.api.Permission;
import dev.headrace.server.login.Authenticator;
import dev.headrace.server.token.SampleTokens;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a client sends over HTTP, to a port that requires logins and has a route for each of the {@link BodyTypes}. No
 * request is answered with 500, gets in without a secret, or has one quoted. An input is a byte for the {@link Mode},
 * one that chooses within that, and the rest.
 */
public final class HttpFuzz implements FuzzTarget {
    enum Mode {
        /** The connection's bytes, and the size of its reads. */
        STREAM,
        /** A body, and its type. */
        BODY,
        /** Header lines for a write. */
        HEADERS,
        /** What Basic encodes. */
        BASIC,
        /** A token's header and claims, one a line, and whose signature they get. */
        TOKEN
    }

    record Asked(String name, long number, boolean flag) {}

    private static final String BODIES = Route.API + "/bodies/";
    private static final String WHO = Route.API + "/who/";
    private static final String PAIR = SampleTokens.USER + ":" + SampleTokens.PASSWORD;
    private static final String BASIC = Base64.getEncoder().encodeToString(PAIR.getBytes(UTF_8));
    private static final Pattern OWN_HOST = Pattern.compile(
            "(?is)(localhost|node\\.example|.*\\.proxy\\.example|[0-9.]+)\\.?(:[0-9]*)?|\\[?[0-9a-f]*:.*");
    private static final ObjectMapper PLAIN_JSON = new ObjectMapper();

    private final SampleTokens tokens = SampleTokens.create();
    private final ClusterImage image = ClusterImage.unpopulated("id", "name", 1).withLogins(tokens.logins());
    private final List<Route> routes = new ArrayList<>();
    private final List<Received> admitted = new ArrayList<>();
    private final Map<Record, byte[]> bodies = new HashMap<>();

    public HttpFuzz() throws IOException {
        for (Class<? extends Record> type : BodyTypes.ALL) {
            routes.add(post(BODIES + routes.size(), Permission.ANYONE, request -> {
                bodies.put(request.body(type), request.received().body());
                return completedFuture(Reply.text("ok"));
            }));
        }
        routes.add(post(WHO + "{name}", Permission.LOGGED_IN, request -> {
                    admitted.add(request.received());
                    return completedFuture(Reply.json(new Asked(
                            request.argument("name"), request.queryNumber("n", 0, 0, 9), request.queryFlag("flag"))));
                })
                .withQuery("n", "flag"));
    }

    private static Route post(String path, Permission permission, Route.Resource resource) {
        return Route.work(HttpMethod.POST, path, permission, "", resource);
    }

    @Override
    public List<byte[]> samples() throws Exception {
        var samples = new ArrayList<byte[]>();
        for (int type = 0; type < BodyTypes.ALL.size(); type++) {
            boolean anyValid = false;
            for (String json : BodyTypes.samples(BodyTypes.ALL.get(type))) {
                samples.add(input(Mode.BODY, type, json));
                anyValid |= serve(samples.get(samples.size() - 1)).equals(List.of(200));
            }
            assertThat(anyValid)
                    .as("a sample of %s is valid", BodyTypes.ALL.get(type))
                    .isTrue();
        }
        String login = "Authorization: Basic " + BASIC;
        String stream = "POST " + WHO + "a%20b?n=1&flag HTTP/1.1\r\n" + login + "\r\nExpect: 100-continue\r\n\r\n"
                + "POST http://localhost" + BODIES + "1 HTTP/1.1\r\nContent-Type: application/json; charset=utf-8\r\n"
                + "Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n";
        for (byte[] valid : List.of(
                input(Mode.STREAM, 0, stream),
                input(Mode.STREAM, 5, stream),
                input(Mode.HEADERS, 0, login + "\r\nHost: [::1]:9092"),
                input(Mode.HEADERS, 0, login + "\r\nHost: a.proxy.example.\r\nSec-Fetch-Site: same-origin"),
                input(Mode.HEADERS, 0, login + "\r\nHost: node.example:1\r\nOrigin: https://node.example:1"),
                input(Mode.HEADERS, 0, "Host: 10.0.0.1\r\nAuthorization: Bearer " + tokens.issued()),
                input(Mode.BASIC, 0, PAIR),
                input(Mode.TOKEN, 0, spelledOut(tokens.issued())),
                input(Mode.TOKEN, 1, spelledOut(tokens.provided())))) {
            assertThat(serve(valid)).isNotEmpty().allMatch(status -> status <= 200);
            samples.add(valid);
        }
        return samples;
    }

    static byte[] input(Mode mode, int choice, String rest) {
        return FuzzTarget.input(
                rest.getBytes(ISO_8859_1), List.of(Mode.values()).indexOf(mode), choice);
    }

    private static String spelledOut(String token) {
        return Stream.of(token.split("\\.", 3))
                .limit(2)
                .map(part -> new String(Base64.getUrlDecoder().decode(part), ISO_8859_1))
                .collect(Collectors.joining("\n"));
    }

    @Override
    public long allowedBytes(byte[] input) {
        return (4 << 20) + 4096L * input.length;
    }

    @Override
    public void run(byte[] input) throws Exception {
        if (input.length < 2) {
            return;
        }
        assertThat(serve(input)).doesNotContain(500);
        for (Map.Entry<Record, byte[]> body : bodies.entrySet()) {
            BodyTypes.assertSays(
                    body.getKey(),
                    body.getValue().length == 0 ? PLAIN_JSON.createObjectNode() : PLAIN_JSON.readTree(body.getValue()));
        }
        admitted.forEach(this::assertEntitled);
    }

    private void assertEntitled(Received received) {
        HttpHeaders headers = received.head().headers();
        assertThat(headers.getAll("host")).allMatch(OWN_HOST.asMatchPredicate());
        if (headers.contains("origin")) {
            assertThat(headers.get("origin")).endsWithIgnoringCase("://" + headers.get("host", ""));
        }
        String user = received.caller().principal().getName();
        String secret = headers.get("authorization").split(" +", 2)[1];
        if (received.passwordHolder() != null) {
            // HMAC pads its key with zeros, so no SCRAM credential can tell a password from one with NULs after it.
            assertThat(new String(Base64.getDecoder().decode(secret), UTF_8)).matches(PAIR + "\0*");
            assertThat(user).isEqualTo(SampleTokens.USER);
        } else {
            String genuine = user.equals(SampleTokens.ROBOT) ? tokens.provided() : tokens.issued();
            assertThat(secret).contains(genuine.substring(0, genuine.lastIndexOf('.') + 1));
            assertThat(user).isIn(SampleTokens.ROBOT, SampleTokens.USER);
        }
    }

    /** Returns the statuses of the replies. */
    List<Integer> serve(byte[] input) {
        Mode mode = Mode.values()[Byte.toUnsignedInt(input[0]) % Mode.values().length];
        int choice = Byte.toUnsignedInt(input[1]);
        String rest = new String(input, 2, input.length - 2, ISO_8859_1);
        String write = "POST " + WHO + "me HTTP/1.1\r\n";
        String stream = switch (mode) {
            case STREAM -> rest;
            case BODY ->
                "POST " + BODIES + choice % BodyTypes.ALL.size() + " HTTP/1.1\r\nContent-Type: application/json\r\n"
                        + "Content-Length: " + rest.length() + "\r\n\r\n" + rest;
            case HEADERS -> write + rest + "\r\n\r\n";
            case BASIC ->
                write + "Authorization: Basic " + Base64.getEncoder().encodeToString(rest.getBytes(ISO_8859_1))
                        + "\r\n\r\n";
            case TOKEN -> write + "Authorization: Bearer " + token(rest, choice) + "\r\n\r\n";
        };
        String replies = exchange(stream.getBytes(ISO_8859_1), mode == Mode.STREAM && choice > 0 ? choice : 1 << 20);
        if (mode == Mode.BASIC) {
            assertThat(replies).doesNotContain(SampleTokens.PASSWORD);
        }
        List<Integer> statuses = replies.lines()
                .filter(line -> line.startsWith("HTTP/1.1 "))
                .map(line -> Integer.valueOf(line.substring(9, 12)))
                .toList();
        if (mode != Mode.STREAM && mode != Mode.HEADERS) {
            assertThat(statuses).as("one reply to one request").hasSize(1);
        }
        return statuses;
    }

    private String token(String spelledOut, int choice) {
        String genuine = choice % 2 == 0 ? tokens.issued() : tokens.provided();
        return Stream.of(spelledOut.split("\n", 2))
                        .map(part -> Base64.getUrlEncoder().withoutPadding().encodeToString(part.getBytes(ISO_8859_1)))
                        .collect(Collectors.joining("."))
                + genuine.substring(genuine.lastIndexOf('.'));
    }

    private String exchange(byte[] stream, int readBytes) {
        admitted.clear();
        bodies.clear();
        var clock = new FakeScheduler();
        var buffers = new TrackedBuffers();
        var channel = new EmbeddedChannel();
        channel.config().setAllocator(buffers);
        new HttpService(routes, Runnable::run, null, () -> image)
                .answeringTo(new ExpectedHosts(List.of("node.example", "*.proxy.example")))
                .withLogins(new HttpLogins(
                        () -> image,
                        () -> true,
                        new Authenticator(tokens::logins, Runnable::run, clock),
                        tokens.validator()))
                .install(channel.pipeline());
        for (int at = 0; at < stream.length && channel.isOpen(); at += readBytes) {
            channel.writeInbound(buffers.copyOf(stream, at, Math.min(stream.length, at + readBytes)));
        }
        // Failed logins are answered late.
        clock.advanceMs(600_000);
        var replies = new StringBuilder();
        for (ByteBuf part = channel.readOutbound(); part != null; part = channel.readOutbound()) {
            replies.append(part.toString(ISO_8859_1)).append('\n');
            part.release();
        }
        channel.finishAndReleaseAll();
        buffers.assertAllReleased();
        return replies.toString();
    }
}
