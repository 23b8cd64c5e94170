package dev.headrace.server;

import dev.headrace.cluster.Cluster;
import dev.headrace.cluster.controller.ViewAdmin;
import dev.headrace.cluster.member.Member;
import dev.headrace.protocol.Scheduler;
import dev.headrace.server.access.AclApi;
import dev.headrace.server.access.UserApi;
import dev.headrace.server.browse.Appends;
import dev.headrace.server.browse.RecordApi;
import dev.headrace.server.browse.Searches;
import dev.headrace.server.calls.Procedure;
import dev.headrace.server.filter.Filters;
import dev.headrace.server.flow.FlowApi;
import dev.headrace.server.flow.FlowGate;
import dev.headrace.server.groups.ClaimedApi;
import dev.headrace.server.groups.Coordinators;
import dev.headrace.server.http.HttpService;
import dev.headrace.server.http.Route;
import dev.headrace.server.http.Serving;
import dev.headrace.server.lag.LagApi;
import dev.headrace.server.lag.LagLookup;
import dev.headrace.server.network.Traffic;
import dev.headrace.server.quota.Meters;
import dev.headrace.server.quota.Toll;
import dev.headrace.server.steering.Pauses;
import dev.headrace.server.steering.Steering;
import dev.headrace.server.token.TokenApi;
import dev.headrace.server.token.TokenIssuer;
import dev.headrace.server.topics.TopicApi;
import dev.headrace.server.topics.TopicViews;
import dev.headrace.server.usage.TrafficHistory;
import dev.headrace.server.usage.UsageLookup;
import dev.headrace.server.views.ViewApi;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** Makes the routes that need a node's replicas or coordinators, and gives them those once the node has them. */
final class HttpApis {
    private final Executor worker;
    private final Executor hashing;
    private final Teardown teardown;
    private final Coordinators coordinators;
    private final Steering steering;
    private final FlowApi flow;
    private final Serving<ViewApi.Parts> views = new Serving<>();
    private final Serving<TokenIssuer> tokens = new Serving<>();
    private final Serving<Cluster> cluster = new Serving<>();
    private final Serving<UsageLookup> usage = new Serving<>();
    private final Serving<TopicViews> topics = new Serving<>();
    private final Serving<LagLookup> lag = new Serving<>();
    private final Serving<RecordApi.Parts> records = new Serving<>();

    /** The worker is the one that calls routes. */
    HttpApis(Executor worker, Executor hashing, Teardown teardown) {
        this.worker = worker;
        this.hashing = hashing;
        this.teardown = teardown;
        coordinators = new Coordinators(worker);
        steering = new Steering(coordinators, worker);
        flow = new FlowApi(coordinators, worker);
    }

    List<Route> routes() {
        return Stream.of(
                        List.of(UsageLookup.route(usage)),
                        new TopicApi(topics).routes(),
                        new RecordApi(records).routes(),
                        new ViewApi(views).routes(),
                        steering.routes(),
                        List.of(new LagApi(coordinators, lag, worker).route()),
                        new ClaimedApi(coordinators).routes(),
                        flow.routes(),
                        new TokenApi(tokens).routes(),
                        new UserApi(cluster, hashing).routes(),
                        new AclApi(cluster).routes())
                .flatMap(List::stream)
                .toList();
    }

    void serveMetadata(Member member, ViewAdmin viewAdmin) {

        teardown.add("the views' routes", views.begin(new ViewApi.Parts(member, viewAdmin)));
        var issuer = new TokenIssuer(member, InstantSource.system(), new SecureRandom(), worker);
        teardown.add("the tokens' routes", tokens.begin(issuer));
        teardown.add("the routes of users and ACLs", cluster.begin(member));
    }

    /** Returns the gate for Fetch, which goes by what these routes decide. */
    FlowGate serveGroups(Coordinators.Here here, Executor disk, HttpService http) {
        Pauses pauses = steering.start(here, disk);
        teardown.add("the pauses", pauses);
        teardown.add("the pauses' subscription", here.cluster().subscribe(pauses));
        teardown.add("the steering", steering::stop);
        FlowGate gate = flow.start(here, pauses);
        teardown.add("the flow rules' routes", flow::stop);
        here.calls().serve(Procedure.HTTP, http::answerRelayed);
        teardown.add("the watch on coordinators", here.cluster().subscribe(coordinators));
        coordinators.answerFrom(here);
        teardown.add("the groups' routes", () -> coordinators.answerFrom(null));
        return gate;
    }

    LagLookup serveLag(Coordinators.Here here, Filters filters) {
        var reader = new Workers("lag", 1);
        teardown.add("the measuring of lag", reader);
        var lookup = new LagLookup(here, filters, reader);
        teardown.add("the questions about lag", lookup);
        teardown.add("the route of lag", lag.begin(lookup));
        return lookup;
    }

    void serveTopics(Coordinators.Here here, Traffic traffic) {
        var history = new TrafficHistory(
                traffic::receivedBytes, traffic::sentBytes, here.groups().thread());
        teardown.add("the history of traffic", history);
        var lookup = new UsageLookup(here, history, traffic::openConnections, worker);
        teardown.add("the route of usage", usage.begin(lookup));
        teardown.add("the topics' routes", topics.begin(new TopicViews(here, lookup, worker)));
    }

    void serveRecords(Coordinators.Here here, KafkaApis kafka, Meters meters, Scheduler loop) {
        var thread = new Workers("search", 1);
        teardown.add("the search thread", thread);
        var searches = new Searches(here, kafka.filters(), thread);
        teardown.add("the searches", searches);
        var appends = new Appends(here, kafka.produce(), loop);
        teardown.add(
                "the records' routes",
                records.begin(new RecordApi.Parts(here.cluster(), searches, appends, new Toll(meters, loop))));
    }
}
