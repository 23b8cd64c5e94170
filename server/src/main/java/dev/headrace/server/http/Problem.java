package dev.headrace.server.http;

import dev.headrace.protocol.Refusal;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;

/**
 * A refusal as HTTP tells it (RFC 9457). A route throws one, or fails its future with one. Any other {@link Refusal}
 * becomes a problem whose code is the name of its Kafka error.
 */
public final class Problem extends Refusal {
    /** The code of a node that did nothing because it is starting or stopping, so that another may be asked. */
    public static final String NOT_READY = "NOT_READY";

    private final int status;
    private final String code;
    private final transient Map<String, Object> members;

    /**
     * @param code for programs, in capitals like the names of Kafka's errors. It never changes once released
     * @param detail for people: the cause and the remedy
     */
    public Problem(HttpResponseStatus status, String code, String detail) {
        this(Errors.INVALID_REQUEST, status.code(), code, detail, Map.of());
    }

    private Problem(Errors error, int status, String code, String detail, Map<String, Object> members) {
        super(error, detail);
        this.status = status;
        this.code = code;
        this.members = members;
    }

    public static Problem of(Refusal refusal) {
        if (refusal instanceof Problem problem) {
            return problem;
        }
        Errors error = refusal.error();
        return new Problem(error, statusOf(error).code(), error.name(), refusal.getMessage(), Map.of());
    }

    public static Problem badRequest(String detail) {
        return new Problem(HttpResponseStatus.BAD_REQUEST, Errors.INVALID_REQUEST.name(), detail);
    }

    public static Problem notReady() {
        return new Problem(
                HttpResponseStatus.SERVICE_UNAVAILABLE,
                NOT_READY,
                "This node is stopping, or has not found its cluster yet. See its log, or ask another node.");
    }

    /** With a further member, such as the partitions in question. The value is a record, list, map or plain value. */
    public Problem with(String name, Object value) {
        var more = new LinkedHashMap<>(members);
        more.put(name, value);
        return new Problem(error(), status, code, getMessage(), more);
    }

    public HttpResponseStatus status() {
        return HttpResponseStatus.valueOf(status);
    }

    @Override
    public String code() {
        return code;
    }

    Map<String, Object> members() {
        return members;
    }

    private static HttpResponseStatus statusOf(Errors error) {
        return switch (error) {
            case INVALID_REQUEST,
                    INVALID_CONFIG,
                    INVALID_TOPIC_EXCEPTION,
                    INVALID_PARTITIONS,
                    INVALID_REPLICATION_FACTOR,
                    INVALID_REPLICA_ASSIGNMENT,
                    INVALID_GROUP_ID -> HttpResponseStatus.BAD_REQUEST;
            case CLUSTER_AUTHORIZATION_FAILED, TOPIC_AUTHORIZATION_FAILED, GROUP_AUTHORIZATION_FAILED ->
                HttpResponseStatus.FORBIDDEN;
            case UNKNOWN_TOPIC_OR_PARTITION,
                    UNKNOWN_TOPIC_ID,
                    UNKNOWN_MEMBER_ID,
                    GROUP_ID_NOT_FOUND,
                    BROKER_ID_NOT_REGISTERED,
                    RESOURCE_NOT_FOUND -> HttpResponseStatus.NOT_FOUND;
            case THROTTLING_QUOTA_EXCEEDED -> HttpResponseStatus.TOO_MANY_REQUESTS;
            case UNKNOWN_SERVER_ERROR -> HttpResponseStatus.INTERNAL_SERVER_ERROR;
            case NOT_CONTROLLER,
                    NOT_COORDINATOR,
                    COORDINATOR_NOT_AVAILABLE,
                    COORDINATOR_LOAD_IN_PROGRESS,
                    LEADER_NOT_AVAILABLE,
                    KAFKA_STORAGE_ERROR -> HttpResponseStatus.SERVICE_UNAVAILABLE;
            case REQUEST_TIMED_OUT -> HttpResponseStatus.GATEWAY_TIMEOUT;
            default -> HttpResponseStatus.CONFLICT;
        };
    }
}
