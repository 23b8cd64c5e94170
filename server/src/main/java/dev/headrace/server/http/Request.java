package dev.headrace.server.http;

import dev.headrace.cluster.ClusterImage;
import dev.headrace.cluster.Deed;
import dev.headrace.cluster.acl.Rights;
import dev.headrace.cluster.audit.Audit;
import dev.headrace.cluster.audit.Auditor;
import dev.headrace.cluster.login.User;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import dev.headrace.server.api.Caller;
import dev.headrace.server.api.Permission;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A call, as its route sees it. Whatever reads a part of it throws a {@link Problem} if that part is wrong. */
public final class Request {
    private static final Logger LOG = LoggerFactory.getLogger(Request.class);

    private final Received received;
    private final Route route;
    private final Map<String, String> encodedArguments;
    private final QueryStringDecoder target;
    private final Supplier<Audit> audit;
    private volatile @Nullable Auditor auditor;
    private volatile @Nullable Rights rights;
    private volatile boolean askedForRights;

    Request(Received received, Route route, Map<String, String> encodedArguments, Supplier<Audit> audit) {
        this.audit = audit;
        this.received = received;
        this.route = route;
        this.encodedArguments = encodedArguments;
        this.target = QueryStringDecoder.builder()
                .semicolonIsNormalChar(true)
                .build(received.head().uri());
    }

    public Caller caller() {
        return received.caller();
    }

    /** What the caller may do, as of when the call arrived. The route's own permission has been checked. */
    public Rights rights() {
        askedForRights = true;
        return Objects.requireNonNull(rights, "a route that is open to anyone has no rights to go by");
    }

    /** Refuses a caller that lacks what the route declares. */
    void authorize(ClusterImage image) {
        Rights held = caller().rightsIn(image);
        rights = held;
        if (held.isAnonymous()) {
            throw new Problem(
                    HttpResponseStatus.UNAUTHORIZED,
                    "LOGIN_REQUIRED",
                    "This cluster asks for a login. Send a user's name and password.");
        }
        if (!held.isUnlimited() && route.permission() instanceof Permission.Needs needs) {
            boolean ofCluster = needs.resource() == ResourceType.CLUSTER;
            String name = ofCluster ? Resource.CLUSTER_NAME : argument(Route.argumentFor(needs, route.path()));
            held.require(needs.operation(), needs.resource(), name);
        }
    }

    public boolean isReadOnly() {
        return route.isReadOnly();
    }

    /** Whether another node took it from the caller; see {@link Relay}. */
    public boolean wasRelayed() {
        return received.relayed();
    }

    /** The caller, if this very request has its password. */
    public @Nullable User passwordHolder() {
        return received.passwordHolder();
    }

    Received received() {
        return received;
    }

    /** What the program calls itself; empty if it does not. */
    public String userAgent() {
        return received.head().headers().get(HttpHeaderNames.USER_AGENT, "");
    }

    /** The segment of the path that stands where the route has this name in braces. */
    public String argument(String name) {
        String encoded = encodedArguments.get(name);
        if (encoded == null) {
            throw new IllegalArgumentException(route.path() + " has no {" + name + "}");
        }
        try {
            // In a path, unlike a query, a plus is itself.
            return QueryStringDecoder.decodeComponent(encoded.replace("+", "%2B"));
        } catch (IllegalArgumentException e) {
            throw malformedEscape("path");
        }
    }

    /** A parameter of the query, which the route must have declared; see {@link Route#withQuery}. */
    public @Nullable String query(String name) {
        if (!route.query().contains(name)) {
            throw new IllegalArgumentException(route.path() + " does not declare ?" + name);
        }
        List<String> values = parameters().get(name);
        return values == null ? null : values.get(0);
    }

    public long queryNumber(String name, long ifAbsent, long min, long max) {
        String text = query(name);
        if (text == null) {
            return ifAbsent;
        }
        if (!text.matches("-?[0-9]{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
            throw Problem.badRequest("The parameter " + name + " takes a whole number "
                    + (max == Long.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max) + ", not "
                    + Text.quote(text) + ".");
        }
        return Long.parseLong(text);
    }

    /** False if it is absent, and true if it has no value. */
    public boolean queryFlag(String name) {
        String text = query(name);
        if (text != null && !List.of("", "true", "false").contains(text)) {
            throw Problem.badRequest("The parameter " + name + " takes true or false, not " + Text.quote(text) + ".");
        }
        return text != null && !text.equals("false");
    }

    /**
     * The body as a record, whose components are strings, booleans, ints, longs, enums (in lower case, with hyphens),
     * records, and lists and maps of these. Each must be given, except that one marked {@link Nullable} may be left out
     * and a {@code boolean} is then false. The record's constructor may throw a refusal.
     */
    public <T extends Record> T body(Class<T> type) {
        Shapes shapes = route.shapes();
        if (shapes != null && !type.equals(shapes.body())) {
            throw new IllegalStateException(route.path() + " does not declare its body " + type);
        }
        return JsonRecords.read(Json.parse(received.body()), type);
    }

    /**
     * What a route that declares an action makes its change through; it takes this once, as soon as it knows whether
     * this is a dry run. A refusal that ends the call is recorded under that action, unless the auditor has seen one.
     */
    public Auditor auditor(boolean dryRun) {
        if (route.action() == null) {
            throw new IllegalStateException(route.path() + " declares no action for the audit log");
        }
        Auditor taken = audit.get().as(caller().using(userAgent()), dryRun);
        auditor = taken;
        return taken;
    }

    /** The same, for a call that may name the cluster that it is meant for. Another one refuses it. */
    public Auditor auditor(boolean dryRun, @Nullable String expectedCluster) {
        Auditor by = auditor(dryRun);
        String actual = by.image().clusterName();
        if (expectedCluster != null && !expectedCluster.equals(actual)) {
            throw new Problem(
                    HttpResponseStatus.CONFLICT,
                    "WRONG_CLUSTER",
                    "This cluster is " + Text.quote(actual) + ", not " + Text.quote(expectedCluster)
                            + ". Nothing was changed. Check the server's address.");
        }
        return by;
    }

    /** A route that went round the audit log, or its caller's rights or its shapes, must fail its first test. */
    Reply answered(Reply reply) {
        if (route.permission() instanceof Permission.OnEach && !askedForRights) {
            throw new IllegalStateException(route.path() + " answered without looking at its caller's rights");
        }
        if (route.action() != null && auditor == null && !reply.wasRelayed()) {
            throw new IllegalStateException(route.path() + " made its change without its auditor");
        }
        Shapes shapes = route.shapes();
        if (shapes != null && !reply.couldBe(shapes.reply())) {
            throw new IllegalStateException(route.path() + " did not answer with its " + shapes.reply());
        }
        return reply;
    }

    void refused(Refusal refusal) {
        String action = route.action();
        Auditor taken = auditor;
        if (action == null || (taken != null && taken.hasRefused())) {
            return;
        }
        // As the routes name their targets: "node 3" for {node}, and most others by their name alone.
        String named = encodedArguments.entrySet().stream()
                .map(argument -> List.of("group", "topic", "user", "view").contains(argument.getKey())
                        ? readable(argument.getKey())
                        : argument.getKey() + " " + argument.getValue())
                .collect(Collectors.joining(", "));
        var deed = new Deed(action, named, "");
        try {
            (taken == null ? auditor(false) : taken).refused(deed, refusal);
        } catch (Problem notReady) {
            LOG.debug("A refusal of {} came while this node had no audit log", action, notReady);
        }
    }

    private String readable(String name) {
        try {
            return argument(name);
        } catch (Problem malformed) {
            return String.valueOf(encodedArguments.get(name));
        }
    }

    /** Refuses what no route may be called with. A misspelled {@code ?dryRun} must not be passed over. */
    void check() {
        if (received.body().length > 0 && !HttpHeaderValues.APPLICATION_JSON.contentEqualsIgnoreCase(mediaType())) {
            throw new Problem(
                    HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE,
                    "UNSUPPORTED_MEDIA_TYPE",
                    "Send the body with the header Content-Type: application/json.");
        }
        parameters().forEach((name, values) -> {
            if (!route.query().contains(name)) {
                throw Problem.badRequest("The parameter " + Text.quote(name) + " is unknown. This call takes "
                        + (route.query().isEmpty() ? "none" : String.join(", ", route.query())) + ".");
            }
            if (values.size() > 1) {
                throw Problem.badRequest("Give the parameter " + name + " once.");
            }
        });
    }

    private String mediaType() {
        CharSequence type = HttpUtil.getMimeType(received.head());
        return type == null ? "" : type.toString().strip();
    }

    private Map<String, List<String>> parameters() {
        try {
            return target.parameters();
        } catch (IllegalArgumentException e) {
            throw malformedEscape("query");
        }
    }

    private static Problem malformedEscape(String part) {
        return Problem.badRequest("The " + part + " has a malformed escape. Write a percent sign as %25.");
    }
}
