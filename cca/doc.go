// Package cca is a small framework in the manner of the Common Component
// Architecture. Components provide and use ports, which are Go interfaces, and a
// Ccaffeine script wires them together:
//
//	var framework cca.Framework
//	framework.Register("Driver", func() cca.Component { return &Driver{} })
//	framework.Register("IntegratorProxy", NewIntegratorProxyComponent)
//	err := framework.RunFile("app.rc")
//
// Every framework has the class TauMeasurement, which provides the [Measurement]
// port with stint behind it. As in any Go program that stint measures, main
// should defer [stint.Close].
//
// `stint proxy` writes proxies that time each call across a port. They stand on
// [NewProxy] and [Costs].
package cca
