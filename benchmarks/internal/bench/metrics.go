package bench

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
)

// Metrics is what a gateway said of itself at one moment.
type Metrics string

// Scrape reads the metrics at HOST:PORT.
func Scrape(address string) Metrics {
	response := Must(http.Get("http://" + address + "/metrics"))
	defer response.Body.Close()
	return Metrics(Must(io.ReadAll(response.Body)))
}

// Sum adds up a metric over all its labels.
func (m Metrics) Sum(name string) (sum float64) {
	found := regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (\S+)$`).FindAllStringSubmatch(string(m), -1)
	if len(found) == 0 {
		Check(fmt.Errorf("no metric %s", name))
	}
	for _, match := range found {
		sum += Must(strconv.ParseFloat(match[1], 64))
	}
	return sum
}
