package syntax

func (p *parser) block() *Node {
	offset := p.at
	p.expect("{")
	body := p.statements()
	p.expect("return")
	result := p.enclosed(";")
	p.expect("}")
	return p.node(offset, Node{Op: Block, Args: []*Node{body, result}})
}

func (p *parser) body() *Node {
	p.expect("{")
	body := p.statements()
	if p.sees("return") {
		p.failAt(p.at, "return comes once, at the end of a block; set a variable here and return that")
	}
	p.expect("}")
	return body
}

func (p *parser) statements() *Node {
	defer p.descend()()
	offset, body := p.at, Node{Op: Body}
	for !p.sees("}") && !p.sees("return") {
		body.Args = append(body.Args, p.statement())
		p.expect(";")
	}
	return p.node(offset, body)
}

var definitionForms = []struct{ prefix, form string }{
	{"cube::metric::postderived::", "postderived"},
	{"cube::metric::prederived::", "prederived"},
	{"cube::init::metric::", "init"},
	{"cube::metric::plus::", "plus"},
	{"cube::metric::minus::", "minus"},
}

func (p *parser) statement() *Node {
	offset, word := p.at, p.word()
	switch {
	case p.sees("$"):
		target := p.variable()
		p.expect("=")
		return p.node(offset, Node{Op: Assign, Args: []*Node{target, p.expression()}})
	case p.accept("if"):
		return p.conditional(offset)
	case p.accept("while"):
		return p.node(offset, Node{Op: While, Args: []*Node{p.condition(), p.body()}})
	case p.accept("global"), p.accept("local"):
		return p.aboutVariable(offset, Declare, word)
	case p.acceptPrefix("cube::metric::set::"):
		return p.node(offset, Node{Op: Set, Text: p.metricName(), Args: p.arguments(offset, "set", 2)})
	}
	for _, definition := range definitionForms {
		if p.acceptPrefix(definition.prefix) {
			return p.definition(offset, definition.form)
		}
	}
	p.expected(`a statement or "return"`)
	return nil
}

func (p *parser) condition() *Node {
	p.expect("(")
	return p.enclosed(")")
}

func (p *parser) conditional(offset int) *Node {
	defer p.descend()()
	args := []*Node{p.condition(), p.body(), {Op: Body}}
	if next := p.at; p.accept("elseif") {
		args[2] = p.conditional(next)
	} else if p.accept("else") {
		args[2] = p.body()
	}
	return p.node(offset, Node{Op: If, Args: args})
}

func (p *parser) definition(offset int, form string) *Node {
	n := Node{Op: Define, Form: form, Text: p.metricName()}
	if form == "prederived" {
		p.expect("(")
		n.Mods = p.modifier("i", "e")
		p.expect(")")
	}
	p.expect("<<")
	n.Args = []*Node{p.enclosed(">>")}
	return p.node(offset, n)
}
