package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	nats "github.com/nats-io/nats-server/v2/server"
)

const clusterNodes = 3

var clusterReady = regexp.MustCompile(`(ready)\n`)

// cluster measures a service on three NATS servers that sync every write, beside one with NATS inside.
func cluster(r *rig) error {
	const work, delay, rate = "On a NATS cluster that syncs every write, updates/s", "There, at 2,000 updates/s, ms", 2000
	var rates [2]float64
	for i, name := range []string{"three nodes", "embedded"} {
		var with setup
		if i == 0 {
			urls, err := r.startCluster()
			if err != nil {
				return err
			}
			with.settings = fmt.Sprintf("nats: {url: %q}", urls)
		}
		s, a, err := r.serveOneClient(with, book(r.markets))
		if err != nil {
			return err
		}
		plan, paceErr := s.pace(r, a, rate, after(r.period))
		got, floodErr := s.flood(r, a, r.window, r.period)
		if err := errors.Join(paceErr, floodErr); err != nil {
			return err
		}
		rates[i] = got.perSecond
		r.report.add(work, name, got.perSecond)
		r.report.add(delay, name+", p50", plan.percentile(50))
		r.report.add(delay, name+", p99", plan.percentile(99))
		r.clear()
	}
	r.report.add(work, "ratio", rates[0]/rates[1])
	return nil
}

// startCluster returns the servers' URLs once they have a leader.
func (r *rig) startCluster() (string, error) {
	var ports, routes, urls []string
	for range clusterNodes {
		listener, err := r.listen()
		if err != nil {
			return "", err
		}
		listener.Close() // Each server must know the others' ports before it starts.
		routes = append(routes, "nats://"+listener.Addr().String())
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	var nodes []*process
	for _, port := range ports {
		dir, err := os.MkdirTemp(r.dir, "nats-")
		if err != nil {
			return "", err
		}
		node, err := r.spawnPeer(clusterNode, dir, port, strings.Join(routes, ","))
		if err != nil {
			return "", err
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		url, urlErr := r.said(node, clientAddress)
		_, readyErr := r.said(node, clusterReady)
		if err := errors.Join(urlErr, readyErr); err != nil {
			return "", err
		}
		urls = append(urls, url)
	}
	return strings.Join(urls, ","), nil
}

func runClusterNode(dir, port, routes string) error {
	number, err := strconv.Atoi(port)
	if err != nil {
		return err
	}
	s, err := nats.NewServer(&nats.Options{
		ServerName: "n" + port, Host: "127.0.0.1", Port: nats.RANDOM_PORT, NoLog: true, NoSigs: true,
		JetStream: true, StoreDir: dir, SyncAlways: true,
		Cluster: nats.ClusterOpts{Name: "bench", Host: "127.0.0.1", Port: number}, Routes: nats.RoutesFromStr(routes),
	})
	if err != nil {
		return err
	}
	s.Start()
	if !s.ReadyForConnections(waitTimeout) {
		return errors.New("nats-server did not start")
	}
	fmt.Println("clients", s.ClientURL())
	for !s.JetStreamIsCurrent() {
		time.Sleep(50 * time.Millisecond)
	}
	fmt.Println("ready")
	s.WaitForShutdown()
	return nil
}
